//! Splits text into lines, and lines into words and punctuation.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

pub(super) type Result<T> = std::result::Result<T, ParseError>;

const PUNCTUATION: [char; 9] = [',', ':', '=', '(', ')', '[', ']', '{', '}'];

/// What is left of a line.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    number: usize,
    rest: &'a str,
}

/// The lines that hold more than a comment.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    text.lines().zip(1..).map(|(rest, number)| Line { number, rest }).filter(|line| !line.at_end())
}

impl<'a> Line<'a> {
    /// The next token, which is empty at the end of the line.
    pub fn peek(&self) -> &'a str {
        let rest = self.rest.trim_start();
        let length = match rest.chars().next() {
            Some('"') => rest[1..].find('"').map_or(rest.len(), |length| length + 2),
            Some(c) if PUNCTUATION.contains(&c) => 1,
            _ => (rest.find(|c: char| c.is_whitespace() || c == ';' || PUNCTUATION.contains(&c)))
                .unwrap_or(rest.len()),
        };
        &rest[..length]
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest.trim_start()[token.len()..];
        token
    }

    pub fn at_end(&self) -> bool {
        self.peek().is_empty()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.take();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        self.read(&format!("`{token}`"), |found| (found == token).then_some(()))
    }

    pub fn finish(mut self) -> Result<()> {
        self.read("the end of the line", |found| found.is_empty().then_some(()))
    }

    pub fn name(&mut self) -> Result<&'a str> {
        self.read("a name", |word| word.starts_with(char::is_alphabetic).then_some(word))
    }

    /// Takes a token that `parse` accepts.
    pub fn read<T>(&mut self, expected: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let token = self.take();
        parse(token).ok_or_else(|| match token {
            "" => self.error(format!("expected {expected} before the end of the line")),
            _ => self.error(format!("expected {expected}, found `{token}`")),
        })
    }

    /// One item or more, with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list in parentheses, which an empty list leaves out.
    pub fn parenthesized<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        let items = self.list(item)?;
        self.expect(")")?;
        Ok(items)
    }

    pub fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError { line: self.number, message: message.into() }
    }
}
