package diagnose

var planRules []Rule
