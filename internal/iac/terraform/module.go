package terraform

import (
	"strconv"
	"strings"

	"github.com/ecsmap/ecsmap/internal/iac/tree"
)

// step is a part of an address or a reference: a name, or what stands in brackets.
type step struct {
	text  string
	index bool
}

// steps splits module.a["x"].out into module, a, x and out.
func steps(address string) []step {
	var found []step
	for address != "" {
		if quoted, err := strconv.QuotedPrefix(address[1:]); address[0] == '[' && err == nil {
			key, _ := strconv.Unquote(quoted)
			found, address = append(found, step{key, true}), strings.TrimPrefix(address[1+len(quoted):], "]")
			continue
		}
		end := 1 + strings.IndexAny(address[1:]+".", ".[")
		found = append(found, step{strings.Trim(address[:end], ".[]"), address[0] == '['})
		address = address[end:]
	}
	return found
}

// family is the instances that count or for_each makes of one block.
type family[T any] struct {
	all   []T
	byKey map[string]T
}

func (f *family[T]) add(key string, member T) {
	if f.byKey == nil {
		f.byKey = map[string]T{}
	}
	f.all, f.byKey[key] = append(f.all, member), member
}

func (f *family[T]) size() int { return len(f.all) }

func familyIn[T any](families map[string]*family[T], name string) *family[T] {
	if families[name] == nil {
		families[name] = &family[T]{}
	}
	return families[name]
}

// scope is where an expression is evaluated: in a module, for one instance of a block.
type scope struct {
	module   *module
	forEach  *tree.Node
	key      string
	siblings interface{ size() int }
}

// moduleConfig is a module's configuration, indexed once for all its instances.
type moduleConfig struct {
	arguments, variables, outputs, resources, calls map[string]*tree.Node

	children map[string]*moduleConfig
}

func newModuleConfig(module, arguments *tree.Node) *moduleConfig {
	config := &moduleConfig{
		arguments: arguments.Index(),
		variables: module.Field("variables").Index(),
		outputs:   module.Field("outputs").Index(),
		calls:     module.Field("module_calls").Index(),
		resources: map[string]*tree.Node{},
		children:  map[string]*moduleConfig{},
	}
	for _, resource := range module.Field("resources").Each() {
		config.resources[resource.Field("address").Raw()] = resource
	}
	for name, call := range config.calls {
		config.children[name] = newModuleConfig(call.Field("module"), call.Field("expressions"))
	}
	return config
}

// module is one instance of a module.
type module struct {
	*moduleConfig
	caller    scope // its module is nil for the root
	instances map[string]*family[*planned]
	modules   map[string]*family[*module]
}

func newModule(plan *tree.Node) *module {
	return instantiate(newModuleConfig(plan.Field("configuration").Field("root_module"), plan.Field("variables")), scope{})
}

func instantiate(config *moduleConfig, caller scope) *module {
	if config == nil {
		config = &moduleConfig{}
	}
	return &module{config, caller, map[string]*family[*planned]{}, map[string]*family[*module]{}}
}

func (m *module) child(name, key string) *module {
	siblings := familyIn(m.modules, name)
	if siblings.byKey[key] == nil {
		siblings.add(key, instantiate(m.children[name], scope{m, m.calls[name].Field("for_each_expression"), key, siblings}))
	}
	return siblings.byKey[key]
}

// place files an instance under its module and block.
func (m *module) place(p *planned) {
	path := steps(p.address)
	for len(path) > 2 && path[0].text == "module" {
		name := path[1].text
		var key string
		key, path = takeIndex(path[2:])
		m = m.child(name, key)
	}
	block, path := takeBlock(path)
	key, _ := takeIndex(path)
	siblings := familyIn(m.instances, block)
	siblings.add(key, p)
	p.config = m.resources[block]
	p.scope = scope{m, p.config.Field("for_each_expression"), key, siblings}
}

func takeIndex(path []step) (key string, rest []step) {
	if len(path) > 0 && path[0].index {
		return path[0].text, path[1:]
	}
	return "", path
}

// takeBlock splits off TYPE.NAME or data.TYPE.NAME.
func takeBlock(path []step) (block string, rest []step) {
	switch {
	case len(path) > 2 && path[0].text == "data":
		return "data." + path[1].text + "." + path[2].text, path[3:]
	case len(path) > 1:
		return path[0].text + "." + path[1].text, path[2:]
	}
	return "", nil
}
