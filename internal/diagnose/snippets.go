package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/ecsmap/ecsmap/internal/reach"
	"github.com/ecsmap/ecsmap/model"
)

// code is the same text in Terraform's language and in CloudFormation's YAML.
type code struct{ hcl, yaml string }

// setting is an attribute, under each language's name for it.
type setting struct {
	attribute, property string
	value               code
}

// inSource picks the source's language. What was read from AWS has none.
func (d *diagnosis) inSource(text code) string {
	switch {
	case d.Source.Kind == model.SourceCloudFormation:
		return text.yaml
	case d.Source.Declared():
		return text.hcl
	}
	return ""
}

var plainScalar = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)

func literal(text string) code {
	quoted := strconv.Quote(text)
	hcl := strings.NewReplacer("${", "$${", "%{", "%%{").Replace(quoted)
	if plainScalar.MatchString(text) {
		return code{hcl, text}
	}
	return code{hcl, quoted}
}

func bare[T int | bool](value T) code { return code{fmt.Sprint(value), fmt.Sprint(value)} }

var terraformAddress = regexp.MustCompile(`^(.*?)((?:data\.)?aws_\w+)\.([\w-]+)(\[[^\]]*\])?$`)

// reference writes an expression for a resource: by its name in the file, or else by its id.
func (d *diagnosis) reference(meta model.Meta, attribute string) code {
	if meta.Origin.Address == "" {
		return literal(cmp.Or(strings.TrimPrefix(string(meta.ID), "?"), "..."))
	}
	expression := meta.Origin.Address + "." + attribute
	if parts := terraformAddress.FindStringSubmatch(meta.Origin.Address); parts != nil && parts[1] != "" {
		expression = fmt.Sprintf("%s.%s%s.%s # of %s", parts[2], parts[3], parts[4], attribute, strings.TrimSuffix(parts[1], "."))
	}
	return code{expression, "!Ref " + meta.Origin.Address}
}

// snippet shows a declared resource with only the settings that must change.
func (d *diagnosis) snippet(of model.Resource, settings ...setting) string {
	return d.edit(of, assign(settings...))
}

func assign(settings ...setting) code {
	width := 0
	for _, s := range settings {
		width = max(width, len(s.attribute))
	}
	var hcl, yaml []string
	for _, s := range settings {
		hcl = append(hcl, fmt.Sprintf("%-*s = %s", width, s.attribute, s.value.hcl))
		yaml = append(yaml, s.property+": "+s.value.yaml)
	}
	return code{strings.Join(hcl, "\n"), strings.Join(yaml, "\n")}
}

// edit wraps lines in the block of the resource that they belong to.
func (d *diagnosis) edit(of model.Resource, body code) string {
	if parts := terraformAddress.FindStringSubmatch(of.Origin.Address); parts != nil {
		body.hcl = block(fmt.Sprintf("resource %q %q", parts[2], parts[3]), "# ...\n"+body.hcl)
		if parts[1] != "" {
			body.hcl = "# in " + strings.TrimSuffix(parts[1], ".") + "\n" + body.hcl
		}
	}
	if of.Origin.Address != "" {
		body.yaml = of.Origin.Address + ":\n  Properties:\n" + indent(body.yaml, 4)
	}
	return d.inSource(body)
}

func block(header, body string) string { return header + " {\n" + indent(body, 2) + "\n}" }

func indent(text string, width int) string {
	margin := strings.Repeat(" ", width)
	return margin + strings.ReplaceAll(text, "\n", "\n"+margin)
}

func (d *diagnosis) attachmentSnippet(of model.Resource, group model.ID, container string, port int) string {
	body := assign(
		setting{"target_group_arn", "TargetGroupArn", d.reference(d.groupResource(group).Meta, "arn")},
		setting{"container_name", "ContainerName", literal(container)},
		setting{"container_port", "ContainerPort", bare(port)},
	)
	return d.edit(of, code{block("load_balancer", body.hcl), "LoadBalancers:\n  - " + indent(body.yaml, 4)[4:]})
}

func (d *diagnosis) portMappingSnippet(port int) string {
	return d.inSource(code{
		fmt.Sprintf("portMappings = [{ containerPort = %d }]", port),
		fmt.Sprintf("PortMappings:\n  - ContainerPort: %d", port),
	})
}

// serviceTargetSnippet replaces an attachment of a service with the settings that do its job.
func (d *diagnosis) serviceTargetSnippet(group *model.TargetGroup, target *model.Target) string {
	if !d.Source.Declared() {
		return ""
	}
	owner, container, port := model.Resource{}, "app", cmp.Or(target.Address.Port, group.Port)
	s, ok := d.Services.Get(model.ID(target.Address.ID)).Get()
	if users := d.UsersOf(group.ID); !ok && len(users) > 0 {
		s, ok = users[0], true
	}
	if ok {
		owner.Meta = s.Meta
		if definition, loaded := d.TaskDefinitions.Get(s.TaskDefinition).Get(); loaded && len(definition.Containers) > 0 {
			main := mainContainer(s, definition)
			container = main.Name
			if len(main.Ports) > 0 && !mapped(definition, model.Attachment{Container: container, Port: port}) {
				port = main.Ports[0].ContainerPort
			}
		}
	}
	return strings.Join([]string{
		"# Remove " + cmp.Or(target.Origin.Address, "the target") + ". These do its job:",
		d.snippet(model.Resource{Meta: group.Meta}, setting{"target_type", "TargetType", literal("ip")}),
		d.attachmentSnippet(owner, group.ID, container, port),
	}, "\n")
}

// mainContainer is the one that a service's balancer sends to, or else the first that takes connections.
func mainContainer(s *model.Service, definition *model.TaskDefinition) *model.ContainerDefinition {
	for _, attachment := range s.Attachments {
		if container := definition.Container(attachment.Container); container != nil {
			return container
		}
	}
	for i, container := range definition.Containers {
		if container.Essential && len(container.Ports) > 0 {
			return &definition.Containers[i]
		}
	}
	return &definition.Containers[0]
}

func (d *diagnosis) targetIDSnippet(group *model.TargetGroup, target *model.Target) string {
	if instance, ok := d.Instances.Get(model.ID(target.Address.ID)).Get(); ok && group.Type == model.TargetIP && instance.Origin.Address != "" {
		return d.edit(model.Resource{Meta: model.Meta{Origin: target.Origin}}, code{
			"target_id = " + d.reference(instance.Meta, "private_ip").hcl,
			"Targets:\n  - Id: !GetAtt " + instance.Origin.Address + ".PrivateIp",
		})
	}
	for fitting, is := range wantedIDs {
		if is == natureOf(target) {
			return d.snippet(model.Resource{Meta: group.Meta}, setting{"target_type", "TargetType", literal(string(fitting))})
		}
	}
	return ""
}

func (d *diagnosis) permissionSnippet(of model.Resource, hop reach.Hop, rule model.Permission) string {
	kind, peerProperty := "Ingress", "SourceSecurityGroupId"
	if hop == reach.Egress {
		kind, peerProperty = "Egress", "DestinationSecurityGroupId"
	}
	peer := setting{"cidr_ipv4", "CidrIp", literal(rule.CIDR.String())}
	if rule.CIDR.Addr().Is6() {
		peer.attribute, peer.property = "cidr_ipv6", "CidrIpv6"
	}
	if rule.Group != "" {
		peer = setting{"referenced_security_group_id", peerProperty, d.reference(d.securityGroupMeta(rule.Group), "id")}
	}
	own := d.reference(of.Meta, "id")
	own.hcl, _, _ = strings.Cut(own.hcl, " # ")
	body := assign(
		setting{"security_group_id", "GroupId", own}, peer,
		setting{"ip_protocol", "IpProtocol", literal(string(rule.Protocol))},
		setting{"from_port", "FromPort", bare(rule.Ports.From)},
		setting{"to_port", "ToPort", bare(rule.Ports.To)},
	)
	hcl := block(fmt.Sprintf(`resource "aws_vpc_security_group_%s_rule" "%s_%d"`, hop, rule.Protocol, rule.Ports.From), body.hcl)
	if parts := terraformAddress.FindStringSubmatch(of.Origin.Address); parts != nil && parts[1] != "" {
		hcl = "# in " + strings.TrimSuffix(parts[1], ".") + "\n" + hcl
	}
	return d.inSource(code{hcl, fmt.Sprintf("%s%s%d:\n  Type: AWS::EC2::SecurityGroup%s\n  Properties:\n%s",
		of.Origin.Address, kind, rule.Ports.From, kind, indent(body.yaml, 4))})
}

func (d *diagnosis) securityGroupMeta(id model.ID) model.Meta {
	if group, ok := d.SecurityGroups.Get(id).Get(); ok {
		return group.Meta
	}
	return model.Meta{ID: id}
}

func (d *diagnosis) routeSnippet(table model.Meta) string {
	body := assign(
		setting{"route_table_id", "RouteTableId", d.reference(table, "id")},
		setting{"destination_cidr_block", "DestinationCidrBlock", literal("0.0.0.0/0")},
		setting{"nat_gateway_id", "NatGatewayId", literal("NAT_GATEWAY_ID")},
	)
	return d.inSource(code{
		block(`resource "aws_route" "default"`, body.hcl),
		"DefaultRoute:\n  Type: AWS::EC2::Route\n  Properties:\n" + indent(body.yaml, 4),
	})
}
