//! The public items of a crate whose macros have been expanded, one a line. The crate exports names by
//! `pub use` at its root.

use std::collections::BTreeSet;

use crate::tokens::{print, Token};

/// Traits that a caller cannot rely on, some of which `derive` adds.
const INCIDENTAL: [&str; 4] = ["Drop", "StructuralEq", "StructuralPartialEq", "TrivialClone"];

struct Item<'a> {
    attributes: Vec<String>,
    /// Up to its braces, or the mark that ends it.
    head: &'a [Token],
    body: &'a [Token],
}

impl Item<'_> {
    fn is_public(&self) -> bool {
        self.head[0].word() == "pub" && self.head[1].inside('(').is_none()
    }

    /// The word after the first of these keywords.
    fn name(&self, keywords: &[&str]) -> Option<&str> {
        self.head.windows(2).find(|pair| keywords.contains(&pair[0].word())).map(|pair| pair[1].word())
    }

    fn starts_with(&self, keyword: &str) -> bool {
        self.head.iter().map(Token::word).find(|word| !["pub", "unsafe", ""].contains(word)) == Some(keyword)
    }

    /// Without the value of a constant.
    fn text(&self) -> String {
        let is_constant = self.starts_with("const") && self.name(&["fn"]).is_none();
        let head = self.head.split(|token| is_constant && token.word() == "=").next().unwrap_or_default();
        let binding =
            self.attributes.iter().filter(|text| *text == "non_exhaustive" || text.starts_with("repr"));
        binding.map(|text| format!("#[{text}] ")).chain([print(head)]).collect()
    }
}

/// The items that `mark` or braces end, but for hidden ones.
fn split<'a>(mut tokens: &'a [Token], mark: &str) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    while !tokens.is_empty() {
        let mut attributes = Vec::new();
        while tokens[0].word() == "#" {
            let at = if tokens[1].word() == "!" { 2 } else { 1 };
            attributes.extend(tokens[at].inside('[').map(print));
            tokens = &tokens[at + 1..];
        }
        let mut depth = 0;
        let end = tokens.iter().position(|token| {
            depth += i32::from(token.word() == "<") - i32::from(token.word() == ">");
            token.inside('{').is_some() || token.word() == mark && (mark == ";" || depth == 0)
        });
        let (head, rest) = tokens.split_at(end.unwrap_or(tokens.len()));
        let body = rest.first().and_then(|token| token.inside('{')).unwrap_or_default();
        if !head.is_empty() && !attributes.iter().any(|text| text == "doc(hidden)") {
            items.push(Item { attributes, head, body });
        }
        tokens = rest.get(1..).unwrap_or_default();
    }
    items
}

/// The items of all modules. `sys` is the C header's, which has a record of its own.
fn flatten(tokens: &[Token]) -> Vec<Item<'_>> {
    let open = |item: &Item| item.starts_with("mod") && item.name(&["mod"]) != Some("sys");
    split(tokens, ";")
        .into_iter()
        .flat_map(|item| if open(&item) { flatten(item.body) } else { vec![item] })
        .collect()
}

pub fn public_lines(root: &[Token]) -> BTreeSet<String> {
    let (top, items) = (split(root, ";"), flatten(root));
    let mut lines = BTreeSet::new();
    let mut exported = BTreeSet::new();
    for item in top.iter().filter(|item| item.is_public()) {
        if item.starts_with("use") {
            exported.extend(item.head[2..].iter().chain(item.body).map(Token::word));
        } else {
            lines.insert(item.text());
        }
    }
    let types = BTreeSet::from_iter(items.iter().filter_map(|item| item.name(&["struct", "enum"])));
    let is_private_type = |token: &Token| types.contains(token.word()) && !exported.contains(token.word());
    // A public trait that is not exported seals one that is, so its implementations matter.
    let private_traits =
        items.iter().filter(|item| !item.is_public()).filter_map(|item| item.name(&["trait"]));
    let ignored = BTreeSet::from_iter(private_traits.chain(INCIDENTAL));

    for item in &items {
        let (members, all_are_public) = if item.starts_with("impl") {
            // Of a trait's implementation, only the types are not in the trait.
            let has_trait = item.head.iter().position(|token| token.word() == "for");
            if item.head[has_trait.unwrap_or(0)..].iter().any(is_private_type)
                || item.head.iter().any(|token| ignored.contains(token.word()))
            {
                continue;
            }
            let mut members = split(item.body, ";");
            if has_trait.is_some() {
                members.retain(|member| member.starts_with("type"));
                lines.extend(members.is_empty().then(|| item.text()));
            }
            (members, has_trait.is_some())
        } else {
            let name =
                item.name(&["struct", "enum", "trait", "type", "fn", "static"]).or(item.name(&["const"]));
            if !item.is_public() || !name.is_some_and(|name| exported.contains(name)) {
                continue;
            }
            let (is_trait, is_enum) = (item.starts_with("trait"), item.starts_with("enum"));
            let has_members = is_trait || is_enum || item.starts_with("struct");
            // Private fields of a tuple struct may change.
            let is_opaque = item.starts_with("struct")
                && item
                    .head
                    .last()
                    .and_then(|last| last.inside('('))
                    .is_some_and(|fields| !split(fields, ",").iter().any(Item::is_public));
            let head = &item.head[..item.head.len() - usize::from(is_opaque)];
            lines.insert(Item { attributes: item.attributes.clone(), head, body: &[] }.text());
            let body = if has_members { item.body } else { &[] };
            (split(body, if is_trait { ";" } else { "," }), is_trait || is_enum)
        };
        let public = members.iter().filter(|member| all_are_public || member.is_public());
        lines.extend(public.map(|member| format!("{} {{ {} }}", print(item.head), member.text())));
    }
    lines
}
