//! Serves a model under another schema than its own.
//!
//! A [`Shape`] lists rules for some top-level attributes. The same rules derive the served schema from the model's,
//! and convert each value on its way in and out. Attributes without rules pass through.

mod node;
mod served;

use std::collections::HashMap;
use std::mem::take;

use serde_json::json;
use tf_provider::schema::{Attribute, AttributeConstraint, AttributeType, Block, NestedBlock, Schema};

use super::object_type;
use super::schema::{Named, fields};
pub use node::Node;

#[derive(Default)]
pub struct Shape {
    /// The schema version, where it is not the model's.
    pub version: Option<i64>,
    pub hides_identity: bool,
    /// Each attribute's rules, in the order that leads from the model's form to the served one.
    pub rules: Vec<(&'static str, Vec<Rule>)>,
}

pub enum Rule {
    /// A `dynamic` attribute is an object with these fields.
    Typed(Vec<Named>),
    /// The object lacks these fields.
    Without(&'static [&'static str]),
    /// The argument is null wherever it is not configured.
    Optional,
    /// Not the list is sensitive, but this field of each entry.
    SensitiveField(&'static str),
    /// This field of each entry is `""` where it is not configured.
    BlankField(&'static str),
    /// The list is a set.
    AsSet,
    /// The computed object is a list of one.
    AsList,
    /// The object is a block, and so are these objects in it.
    AsBlock(&'static [&'static str]),
    /// The list or set is written as blocks.
    AsBlocks,
    /// Blocks that the model lacks, and that have no effect.
    Retired(Block),
    /// The model gets the value as this function leaves it.
    Read(fn(&mut Node)),
    /// The model does not get the argument where this holds of the whole configuration.
    IgnoredIf(fn(&Node) -> bool),
    /// The argument counts as unchanged where this holds.
    UnchangedIf(fn(Change) -> bool),
}

/// An argument in a configuration and in the prior state.
pub struct Change<'a> {
    pub configured: &'a Node,
    pub prior: &'a Node,
    /// The whole configuration.
    pub config: &'a Node,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Config,
    Planned,
    State,
}

impl Shape {
    fn schema(&self, mut schema: Schema) -> Schema {
        for (name, rule) in self.each_rule() {
            rule.apply_to_schema(name, &mut schema.block);
        }
        Schema { version: self.version.unwrap_or(schema.version), ..schema }
    }

    /// The served `object` as the model takes it.
    fn inward(&self, mut object: Node, role: Role) -> Node {
        for (name, rule) in self.each_rule().rev() {
            match rule {
                Rule::Retired(_) => object.remove(name),
                Rule::IgnoredIf(holds) if role != Role::State && object[name] != Node::Unknown && holds(&object) => {
                    object.set(name, Node::Null);
                }
                _ => object.field_mut(name).into_iter().for_each(|value| rule.inward(value, role)),
            }
        }
        object
    }

    /// The model's `object` as it is served.
    fn outward(&self, mut object: Node) -> Node {
        for (name, rule) in self.each_rule() {
            object.field_mut(name).into_iter().for_each(|value| rule.outward(value));
        }
        object
    }

    /// The model's `config` with the `prior` value of each argument that counts as unchanged.
    fn with_prior_forms(&self, config: &Node, prior: &Node) -> Node {
        let mut settled = config.clone();
        for (name, rule) in self.each_rule() {
            if let Rule::UnchangedIf(holds) = rule
                && holds(Change { configured: &config[name], prior: &prior[name], config })
            {
                settled.set(name, prior[name].clone());
            }
        }
        settled
    }

    /// Puts back into a served `object` the arguments of `given`, a configuration or a plan, that Terraform expects to
    /// find as it sent them.
    fn restore(&self, given: &Node, object: &mut Node) {
        for (name, rule) in self.each_rule() {
            let is_restored = match rule {
                Rule::AsBlock(_) | Rule::AsBlocks | Rule::Retired(_) => true,
                Rule::Optional => given[name] == Node::Null,
                Rule::IgnoredIf(_) => matches!(given[name], Node::Text(_)),
                _ => false,
            };
            if is_restored {
                object.set(name, given[name].clone());
            }
        }
        for (name, rule) in self.each_rule().filter(|(_, rule)| matches!(rule, Rule::BlankField(_))) {
            object.field_mut(name).into_iter().for_each(|value| rule.outward(value));
        }
    }

    /// The retired blocks that `config` holds.
    fn retired_in<'a>(&'a self, config: &'a Node) -> impl Iterator<Item = &'static str> + 'a {
        let retired = self.each_rule().filter(|(_, rule)| matches!(rule, Rule::Retired(_)));
        retired.map(|(name, _)| name).filter(|name| !config[name].items().is_empty())
    }

    fn each_rule(&self) -> impl DoubleEndedIterator<Item = (&'static str, &Rule)> {
        self.rules.iter().flat_map(|(name, rules)| rules.iter().map(move |rule| (*name, rule)))
    }
}

impl Rule {
    fn apply_to_schema(&self, name: &str, block: &mut Block) {
        if let Self::Retired(body) = self {
            block.blocks.insert(name.into(), NestedBlock::Set(body.clone()));
        }
        if matches!(self, Self::AsBlock(_) | Self::AsBlocks) {
            let nested = if let Self::AsBlock(nested) = self { *nested } else { &[] };
            make_block(block, name, nested);
        }
        let Some(attribute) = block.attributes.get_mut(name) else { return };
        let mut inner = fields(&attribute.attr_type).cloned().unwrap_or_default();
        match self {
            Self::Typed(typed) => attribute.attr_type = super::schema::object(typed.iter().cloned()),
            Self::Without(absent) => {
                inner.retain(|field, _| !absent.contains(&field.as_str()));
                attribute.attr_type = AttributeType::AttributeSingle(inner);
            }
            Self::Optional => attribute.constraint = AttributeConstraint::Optional,
            Self::SensitiveField(field) => {
                inner.entry((*field).into()).and_modify(|field| field.sensitive = true);
                attribute.attr_type = AttributeType::AttributeList(inner);
                attribute.sensitive = false;
            }
            Self::BlankField(field) => {
                inner.entry((*field).into()).and_modify(|it| it.constraint = AttributeConstraint::OptionalComputed);
                attribute.attr_type = AttributeType::AttributeList(inner);
            }
            Self::AsSet => attribute.attr_type = AttributeType::AttributeSet(inner),
            Self::AsList => {
                let types = inner.into_iter().map(|(field, attribute)| (field, attribute.attr_type));
                attribute.attr_type = super::schema::list_of(AttributeType::Object(types.collect()));
            }
            _ => {}
        }
    }

    fn inward(&self, value: &mut Node, role: Role) {
        match self {
            Self::Typed(typed) if matches!(value, Node::Object(_)) => {
                let kind = object_type(typed.iter().map(|(name, field)| (*name, json!(field.attr_type))));
                *value = Node::List(vec![Node::Opaque(kind.to_string().into_bytes().into()), take(value)]);
            }
            Self::Without(absent) => {
                let filler = if role == Role::Planned { Node::Unknown } else { Node::Null };
                absent.iter().for_each(|field| value.set(field, filler.clone()));
            }
            Self::AsList => last_item(value),
            Self::AsBlock(nested) => {
                last_item(value);
                nested.iter().for_each(|name| value.field_mut(name).into_iter().for_each(last_item));
            }
            Self::AsBlocks if *value == Node::List(Vec::new()) => *value = Node::Null,
            Self::Read(adjust) => adjust(value),
            _ => {}
        }
    }

    fn outward(&self, value: &mut Node) {
        match self {
            Self::Typed(typed) => {
                // A dynamic value is a pair of its type and itself.
                last_item(value);
                if let Node::Object(given) = value {
                    let field = |(name, _): &Named| ((*name).to_owned(), given.remove(*name).unwrap_or_default());
                    *value = Node::Object(typed.iter().map(field).collect());
                }
            }
            Self::Without(absent) => absent.iter().for_each(|field| value.remove(field)),
            Self::BlankField(field) => {
                for entry in value.items_mut().iter_mut().filter(|entry| entry[field] == Node::Null) {
                    entry.set(field, Node::Text(String::new()));
                }
            }
            Self::AsList if *value != Node::Null => list_of_one(value),
            Self::AsBlock(nested) => {
                nested.iter().for_each(|name| value.field_mut(name).into_iter().for_each(list_of_one));
                list_of_one(value);
            }
            Self::AsBlocks | Self::Retired(_) if *value == Node::Null => *value = Node::List(Vec::new()),
            _ => {}
        }
    }
}

/// Turns the attribute `name` of `parent` into blocks, and likewise its `nested` attributes.
fn make_block(parent: &mut Block, name: &str, nested: &[&str]) {
    let Some(Attribute { attr_type, description, .. }) = parent.attributes.remove(name) else { return };
    let mut attributes: HashMap<_, _> = fields(&attr_type).cloned().unwrap_or_default();
    for field in attributes.values_mut().filter(|field| field.constraint == AttributeConstraint::OptionalComputed) {
        // Terraform cannot match the entries of a set to a computed field, and does not check them.
        field.constraint = AttributeConstraint::Optional;
    }
    let mut body = Block { attributes, description, ..Block::default() };
    nested.iter().for_each(|name| make_block(&mut body, name, &[]));
    let child = match attr_type {
        AttributeType::AttributeList(_) => NestedBlock::List(body),
        AttributeType::AttributeSet(_) => NestedBlock::Set(body),
        _ => NestedBlock::Optional(body),
    };
    parent.blocks.insert(name.into(), child);
}

fn last_item(value: &mut Node) {
    if let Node::List(items) = value {
        *value = items.pop().unwrap_or_default();
    }
}

fn list_of_one(value: &mut Node) {
    *value = match take(value) {
        Node::Null => Node::List(Vec::new()),
        Node::Unknown => Node::Unknown,
        item => Node::List(vec![item]),
    };
}

#[cfg(test)]
mod tests {
    use super::super::schema::{Text, optional};
    use super::*;

    fn shape(rules: Vec<Rule>) -> Shape {
        Shape { rules: vec![("a", rules)], ..Shape::default() }
    }

    fn holding(value: serde_json::Value) -> Node {
        json!({"a": value, "other": [1, "?"]}).into()
    }

    fn typed() -> Rule {
        Rule::Typed(vec![optional("x", Text, ""), optional("y", Text, "")])
    }

    #[test]
    fn a_served_value_comes_back_as_it_went_in() {
        for (rules, served) in [
            (vec![typed()], vec![json!(null), json!("?"), json!({"x": "1", "y": "?"})]),
            (vec![typed(), Rule::AsBlock(&[])], vec![json!([]), json!("?"), json!([{"x": "1", "y": null}])]),
            (vec![typed(), Rule::Without(&["y"]), Rule::AsList], vec![json!(null), json!("?"), json!([{"x": "1"}])]),
            (vec![Rule::AsBlock(&["x"])], vec![json!([{"x": []}]), json!([{"x": [{"y": 1}]}])]),
            (vec![Rule::BlankField("x"), Rule::AsBlocks], vec![json!([]), json!("?"), json!([{"x": ""}, {"x": "?"}])]),
        ] {
            let shape = shape(rules);
            for served in served.into_iter().map(holding) {
                let model = Node::decode(Some(&shape.inward(served.clone(), Role::State).encode())).unwrap();
                assert_eq!(shape.outward(model), served);
            }
        }
    }

    #[test]
    fn a_field_that_is_not_served_is_unknown_in_a_plan() {
        let shape = shape(vec![Rule::Without(&["y"])]);
        assert_eq!(shape.inward(holding(json!({"x": 1})), Role::Planned), holding(json!({"x": 1, "y": "?"})));
        assert_eq!(shape.inward(holding(json!({"x": 1})), Role::State), holding(json!({"x": 1, "y": null})));
    }

    #[test]
    fn an_ignored_argument_is_hidden_from_the_model_and_restored() {
        let (shape, config) = (shape(vec![Rule::IgnoredIf(|_| true)]), holding(json!("9")));
        assert_eq!(shape.inward(config.clone(), Role::State), config);
        let mut planned = shape.inward(config.clone(), Role::Config);
        assert_eq!(planned, holding(json!(null)));
        shape.restore(&config, &mut planned);
        assert_eq!(planned, config);
    }
}
