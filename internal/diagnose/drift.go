package diagnose

var driftRules []Rule
