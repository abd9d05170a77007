//! Reading a CSV as Lockstep writes it, or as a spreadsheet saves it again.

use super::{ReportError, cell};
use csv::StringRecord;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use std::{
    borrow::Cow,
    io::Read,
    path::{Path, PathBuf},
};

/// `csv` ends an open quote at the end of the input without a word. This line, read after the file, shows if it did.
const LAST_LINE: &str = "end of the sheet";
/// How `.xlsx` and `.ods`, and `.xls`, start.
const WORKBOOK_MAGIC: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

/// A header and its rows, without the blank ones.
pub struct Sheet {
    path: PathBuf,
    /// Empty for a blank column.
    titles: Vec<String>,
    /// Each with its row number.
    records: Vec<(usize, StringRecord)>,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    sheet: &'a Sheet,
    pub number: usize,
    record: &'a StringRecord,
}

impl Sheet {
    pub fn read(path: &Path) -> Result<Self, ReportError> {
        Self::parse(path, &std::fs::read(path).map_err(ReportError::io("read", path))?)
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, ReportError> {
        let refuse = |cause: &str| ReportError::content(path, cause);
        if WORKBOOK_MAGIC.iter().any(|magic| bytes.starts_with(magic)) {
            return Err(refuse("this is a workbook or an archive; save it as CSV"));
        }
        let text = decode(bytes).ok_or_else(|| refuse("this is not text in the encoding that it starts with"))?;
        let (separator, text) = separator(&text);
        let ending = format!("\n{LAST_LINE}");
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(separator).flexible(true).has_headers(false);
        let records = reader.from_reader(text.as_bytes().chain(ending.as_bytes())).into_records();
        let records = records.collect::<Result<Vec<_>, _>>().map_err(|error| refuse(&error.to_string()))?;
        let mut records: Vec<_> =
            (1..).zip(records).filter(|(_, record)| record.iter().any(|cell| !cell.trim().is_empty())).collect();
        let unclosed = records.pop().filter(|(_, last)| !last.iter().eq([LAST_LINE]));
        let header = (!records.is_empty()).then(|| records.remove(0).1);
        let titles = header.iter().flatten().map(|title| title.trim().to_string()).collect();
        let sheet = Self { path: path.into(), titles, records };
        match (unclosed, header) {
            (Some((row, record)), _) => Err(sheet.error(row, record.len() - 1, "a quote is never closed".into())),
            (None, None) => Err(refuse("there is no header: the file is empty")),
            (None, Some(_)) => sheet.check_titles().map(|()| sheet),
        }
    }

    /// Every value must belong to one title, or writing the sheet again would lose it.
    fn check_titles(&self) -> Result<(), ReportError> {
        let mut known = std::collections::HashSet::new();
        if let Some((index, _)) = self.titles().find(|(_, title)| !known.insert(title.to_ascii_lowercase())) {
            return Err(self.error(1, index, "an earlier column has the same title".into()));
        }
        for (row, record) in &self.records {
            let is_untitled = |index: usize| self.titles.get(index).is_none_or(String::is_empty);
            if let Some(index) = (0..record.len()).find(|&index| is_untitled(index) && !record[index].trim().is_empty())
            {
                return Err(self.error(*row, index, "there is a value, but the first row has no title for it".into()));
            }
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Each with the index of its column.
    pub fn titles(&self) -> impl Iterator<Item = (usize, &str)> {
        self.titles.iter().map(String::as_str).enumerate().filter(|(_, title)| !title.is_empty())
    }

    /// Titles match in either case.
    pub fn column(&self, title: &str) -> Option<usize> {
        self.titles.iter().position(|known| known.eq_ignore_ascii_case(title))
    }

    /// `hint` says what kind of file was expected.
    pub fn require(&self, titles: &[&str], hint: &str) -> Result<(), ReportError> {
        match titles.iter().find(|title| self.column(title).is_none()) {
            Some(title) => {
                Err(ReportError::content(&self.path, format!("row 1: there is no column `{title}`; {hint}")))
            }
            None => Ok(()),
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.records.iter().map(|(number, record)| Row { sheet: self, number: *number, record })
    }

    fn error(&self, row: usize, index: usize, cause: String) -> ReportError {
        let title = self.titles.get(index).filter(|title| !title.is_empty());
        let column = title.map_or_else(|| (index + 1).to_string(), |title| format!("`{}`", excerpt(title)));
        ReportError::Cell { path: self.path.clone(), row, column, cause }
    }
}

impl<'a> Row<'a> {
    /// The cell as the file has it. Empty if the row or the sheet lacks the column.
    pub fn raw(self, title: &str) -> &'a str {
        self.sheet.column(title).and_then(|index| self.record.get(index)).unwrap_or_default()
    }

    /// The cell without the mark that keeps it text, or spaces after the separator.
    pub fn text(self, title: &str) -> &'a str {
        cell::restore(self.raw(title).trim_start_matches(' '))
    }

    /// A whole number, also as `7.0` or `7E+00`. Not `7.000`, which is 7000 in some locales.
    pub fn count(self, title: &str) -> Option<u64> {
        let text = self.text(title).trim();
        let is_exact = |number: &f64| number.fract() == 0.0 && (0.0..1e15).contains(number) && !text.ends_with(".000");
        text.parse().ok().or_else(|| text.parse().ok().filter(is_exact).map(|number| number as u64))
    }

    /// Which of `words` the cell holds, in either case.
    pub fn one_of(self, title: &str, words: &[&'static str]) -> Result<&'static str, ReportError> {
        let found = words.iter().find(|word| word.eq_ignore_ascii_case(self.text(title).trim()));
        found.copied().ok_or_else(|| self.is_not(title, &format!("a {title}; expected one of {}", words.join(", "))))
    }

    pub fn is_not(self, title: &str, expected: &str) -> ReportError {
        self.error(title, format!("`{}` is not {expected}", excerpt(self.text(title))))
    }

    pub fn error(self, title: &str, cause: String) -> ReportError {
        ReportError::Cell { path: self.sheet.path.clone(), row: self.number, column: format!("`{title}`"), cause }
    }
}

/// Enough of a cell to know it by, on one line.
pub(super) fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let shown = text.chars().take(MAX_CHARS).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
    shown.chain(text.chars().nth(MAX_CHARS).map(|_| '…')).collect()
}

/// Without a byte-order mark, what is not UTF-8 is taken for the code page that Excel saves in.
fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let strictly = |encoding: &'static Encoding, start: usize| {
        encoding.decode_without_bom_handling_and_without_replacement(&bytes[start..])
    };
    match Encoding::for_bom(bytes) {
        Some((encoding, mark_len)) => strictly(encoding, mark_len),
        None => strictly(UTF_8, 0).or_else(|| strictly(WINDOWS_1252, 0)),
    }
}

/// A spreadsheet saves with the separator of its locale, which a first line such as `sep=;` may name.
fn separator(text: &str) -> (u8, &str) {
    let header = text.trim_start_matches(['\r', '\n']).split(['\r', '\n']).next().unwrap_or_default();
    let count = |separator: &u8| header.bytes().filter(|byte| byte == separator).count();
    let commonest = b"\t;,".iter().copied().max_by_key(count).unwrap_or(b',');
    let named = text.strip_prefix("sep=").and_then(|rest| rest.strip_prefix(char::from(commonest)));
    (commonest, named.unwrap_or(text))
}
