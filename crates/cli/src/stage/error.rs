//! Messages that point into a stage file.

use std::{
    fmt::{self, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// Why a stage cannot be read or drawn. It displays with the lines that are at fault.
#[derive(Clone, Debug)]
pub struct StageError {
    report: String,
    /// The files that were read or looked for; saving one of them may mend the fault.
    pub files: Vec<PathBuf>,
}

impl StageError {
    /// A fault of the file at `path` that lies in no line of it.
    pub(super) fn whole(path: &Path, message: impl fmt::Display) -> Self {
        Self { report: printable(&message.to_string()), files: vec![path.into()] }
    }
}

impl fmt::Display for StageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

impl std::error::Error for StageError {}

/// A stage file's text, and what messages call it.
#[derive(Debug)]
pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) text: String,
}

impl Source {
    pub(super) fn error(&self, fault: &Fault, files: Vec<PathBuf>) -> StageError {
        StageError { report: self.report(fault), files }
    }

    /// Text that is not TOML. A space that only looks like one, as pasted from a web page, is named.
    pub(super) fn syntax_fault(&self, span: Range<usize>, message: &str) -> Fault {
        let mut near = self.text.get(span.start..).unwrap_or_default().lines().take(1).flat_map(str::chars);
        let fault = Fault::new(span, message);
        match near.find(|c| c.is_whitespace() && !c.is_ascii()) {
            Some(space) => fault.help(format_args!("this line has U+{:04X}, which is no space in TOML", space as u32)),
            None => fault,
        }
    }

    /// The message, the lines at fault and the advice. Whoever prints it says whether it is an error or a warning.
    pub(super) fn report(&self, fault: &Fault) -> String {
        let whole_chars =
            |span: &Range<usize>| self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end);
        let snippet = Snippet::source(&self.text)
            .path(self.path.to_string_lossy())
            .annotation(AnnotationKind::Primary.span(whole_chars(&fault.span)))
            .annotations(
                fault.others.iter().map(|(span, why)| AnnotationKind::Context.span(whole_chars(span)).label(*why)),
            );
        // A shader compiler's message has lines of its own.
        let (title, details) = fault.message.split_once('\n').unwrap_or((&fault.message, ""));
        let group = Group::with_title(Level::ERROR.no_name().primary_title(title))
            .element(snippet)
            .elements((!details.is_empty()).then(|| Level::NOTE.message(details)))
            .elements(fault.help.iter().map(|help| Level::HELP.message(help)));
        printable(&Renderer::plain().render(&[group]))
    }
}

/// What is wrong with some bytes of a stage file.
#[derive(Debug)]
pub(super) struct Fault {
    span: Range<usize>,
    message: String,
    others: Vec<(Range<usize>, &'static str)>,
    help: Option<String>,
}

pub(super) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub(super) fn new(span: Range<usize>, message: impl fmt::Display) -> Self {
        Self { span, message: message.to_string(), others: Vec::new(), help: None }
    }

    /// Also pointing at `span`.
    pub(super) fn and(mut self, span: Range<usize>, label: &'static str) -> Self {
        self.others.push((span, label));
        self
    }

    /// Said of the view `id`.
    pub(super) fn of_view(self, id: &str) -> Self {
        Self { message: format!("view {id:?}: {}", self.message), ..self }
    }

    /// With advice, unless it has some already.
    pub(super) fn help(self, help: impl fmt::Display) -> Self {
        Self { help: self.help.or_else(|| Some(help.to_string())), ..self }
    }

    /// With the one of `known` that `given` most likely misspells, if any is near.
    pub(super) fn suggest<S: AsRef<str>>(self, given: &str, known: impl IntoIterator<Item = S>) -> Self {
        const LONGEST: usize = 100;
        let given = given.to_lowercase();
        let score = |name: &str| {
            let comparable = given.len().max(name.len()) <= LONGEST;
            let edits = comparable.then(|| strsim::osa_distance(&given, &name.to_lowercase()))?;
            let is_part = given.len().min(name.len()) >= 3 && (name.contains(&given) || given.contains(name));
            (is_part || edits <= given.len().max(name.len()).div_ceil(3)).then_some(edits)
        };
        let near = known.into_iter().filter_map(|name| Some((score(name.as_ref())?, name.as_ref().to_owned())));
        match near.min() {
            Some((_, name)) => self.help(format_args!("did you mean `{}`?", name.escape_debug())),
            None => self,
        }
    }

    /// With the likely spelling of `given`, or else the whole of a short list.
    pub(super) fn offer<'a>(self, given: &str, known: impl Iterator<Item = &'a str> + Clone) -> Self {
        let list: Vec<_> = known.clone().map(|name| format!("`{}`", name.escape_debug())).collect();
        self.suggest(given, known).help(format_args!("the choices are {}", list.join(", ")))
    }
}

/// `text` with what could steer a terminal written as `\uXXXX`: control characters other than the line feed, and the
/// marks that reorder text. JSON without indentation keeps its meaning.
pub fn printable(text: &str) -> String {
    text.chars().fold(String::new(), |mut shown, c| {
        if c != '\n' && c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            let _ = write!(shown, "\\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
        shown
    })
}
