package sim

type writtenLine struct{}
