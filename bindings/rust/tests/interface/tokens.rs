//! Rust source as trees of tokens, and back as text whose spacing depends on no compiler.

#[derive(Clone)]
pub enum Token {
    /// A name, lifetime, literal or mark.
    Word(String),
    /// An opening bracket, and what it encloses.
    Group(char, Vec<Token>),
}

impl Token {
    /// A group has none.
    pub fn word(&self) -> &str {
        match self {
            Self::Word(word) => word,
            Self::Group(..) => "",
        }
    }

    pub fn inside(&self, bracket: char) -> Option<&[Token]> {
        match self {
            Self::Group(own, tokens) if *own == bracket => Some(tokens),
            _ => None,
        }
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || "_'$".contains(letter)
}

/// Of the token or comment at the start of `text`.
fn length(text: &str) -> usize {
    let past = |start: usize, end: &str| start + text[start..].find(end).expect("it ends") + end.len();
    match text.as_bytes() {
        [b'/', b'/', ..] => past(2, "\n"),
        [b'/', b'*', ..] => past(2, "*/"),
        [b'r', b'"', ..] => past(2, "\""),
        [b'r', b'#', b'"', ..] => past(3, "\"#"),
        [b'"', rest @ ..] => {
            let mut at = 0;
            while rest[at] != b'"' {
                at += if rest[at] == b'\\' { 2 } else { 1 };
            }
            at + 2
        }
        [b'\'', b'\\', ..] => past(3, "'"),
        [b'\'', _, b'\'', ..] => 3,
        [b':', b':', ..] | [b'-', b'>', ..] => 2,
        _ => text.find(|letter| !is_in_name(letter)).unwrap_or(text.len()).max(1),
    }
}

/// Reads up to a closing bracket or the end. It drops comments, and the modules of paths.
pub fn parse(text: &mut &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    while !text.trim_start().is_empty() {
        let word;
        (word, *text) = text.trim_start().split_at(length(text.trim_start()));
        let last = tokens.last().map_or("", Token::word);
        match word {
            ")" | "]" | "}" => break,
            "(" | "[" | "{" => tokens.push(Token::Group(word.as_bytes()[0].into(), parse(text))),
            "::" if text.starts_with("core::") => {}
            "::" if last == ">" || last.starts_with(char::is_uppercase) => {
                tokens.push(Token::Word(word.into()))
            }
            "::" => drop(tokens.pop()),
            _ if word.starts_with("//") || word.starts_with("/*") => {}
            _ => tokens.push(Token::Word(word.into())),
        }
    }
    tokens
}

/// Leaves out trailing commas, and the `mut` of a parameter, which callers do not see.
pub fn print(tokens: &[Token]) -> String {
    let mut text = String::new();
    for (k, token) in tokens.iter().enumerate() {
        let (last, next) = (k.checked_sub(1).map(|k| tokens[k].word()), tokens.get(k + 1).map(Token::word));
        let part = match (token, token.word()) {
            (_, ",") if matches!(next, None | Some(">")) => continue,
            (_, "mut") if matches!(last, None | Some(",")) => continue,
            (Token::Group('(', inner), _) => format!("({})", print(inner)),
            (Token::Group('[', inner), _) => format!("[{}]", print(inner)),
            (Token::Group(_, inner), _) => format!("{{ {} }}", print(inner)),
            (_, word) => word.into(),
        };
        let is_call = part.starts_with('(') && text.ends_with(|end| is_in_name(end) || end == '>');
        let joins_last = is_call && !matches!(last, Some("->" | "for" | "mut"))
            || last != Some(",") && ",;:<>".contains(&part[..1]);
        if !(text.is_empty() || joins_last || matches!(last, Some("<" | "&" | "*" | "?" | "#" | "::"))) {
            text.push(' ');
        }
        text += &part;
    }
    text
}
