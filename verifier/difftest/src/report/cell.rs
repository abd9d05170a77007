//! Cells that stay text in a spreadsheet, which takes a leading apostrophe to mean that.

use std::borrow::Cow;

const MARK: char = '\'';
/// A spreadsheet would run a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];
/// A spreadsheet shows a longer number with an exponent, and saves what it shows.
const MAX_EXACT_DIGITS: usize = 11;
const MONTHS: &str = "january february march april may june july august september october november december";

/// Marks only what would run as a formula, so that numbers stay numbers.
pub fn defuse(text: &str) -> Cow<'_, str> {
    mark_if(text.starts_with(FORMULA_STARTS), text)
}

/// Marks whatever a spreadsheet would run or rewrite. [`restore`] undoes it exactly.
pub fn protect(text: &str) -> Cow<'_, str> {
    mark_if(is_at_risk(text), text)
}

/// The text of a cell, whether or not a spreadsheet has kept its mark.
pub fn restore(cell: &str) -> &str {
    cell.strip_prefix(MARK).filter(|text| is_at_risk(text)).unwrap_or(cell)
}

fn mark_if(is_needed: bool, text: &str) -> Cow<'_, str> {
    if is_needed { format!("{MARK}{text}").into() } else { text.into() }
}

fn is_at_risk(text: &str) -> bool {
    text.starts_with(|first: char| first == MARK || first.is_whitespace() || FORMULA_STARTS.contains(&first))
        || ["true", "false"].iter().any(|truth| text.eq_ignore_ascii_case(truth))
        || may_be_number_or_date(text) && !is_small_count(text)
}

fn is_small_count(text: &str) -> bool {
    text.len() <= MAX_EXACT_DIGITS && text.parse::<u64>().is_ok_and(|count| count.to_string() == text)
}

fn may_be_number_or_date(text: &str) -> bool {
    let is_numeric_word = |word: &str| {
        let word = word.to_ascii_lowercase();
        ["", "e", "t", "am", "pm"].contains(&&*word)
            || word.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(&word))
    };
    text.contains(|c: char| c.is_ascii_digit())
        && !text.contains(['=', '<'])
        && text.split(|c: char| !c.is_alphabetic()).all(is_numeric_word)
}
