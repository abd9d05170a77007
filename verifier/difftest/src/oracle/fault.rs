//! What an oracle found.

use crate::report::Kind;
use lockstep_refine::{Counterexample, Difference};

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: Kind,
    pub pass: String,
    pub rule: String,
    /// What tells this failure from others of its kind, whatever the input. Empty if only the input can.
    pub symptom: String,
    pub summary: String,
    pub input: String,
    pub expected: String,
    pub actual: String,
    /// The text that the compiler gave.
    pub output: String,
    pub counterexample: Option<Box<Counterexample>>,
}

impl Fault {
    pub fn new(kind: Kind, summary: String) -> Self {
        let (pass, rule, symptom, input, expected, actual, output, counterexample) = Default::default();
        Self { kind, pass, rule, symptom, summary, input, expected, actual, output, counterexample }
    }

    /// A failure that a message describes. Its numbers and local names differ from input to input.
    pub fn symptom(kind: Kind, message: &str) -> Self {
        let words = message.split_whitespace().filter(|word| !word.contains(['%', '@']));
        let symptom = words.map(|word| word.replace(|c: char| c.is_ascii_digit(), "")).collect::<Vec<_>>().join(" ");
        let expected = "well-formed output".into();
        Self { symptom, expected, actual: message.into(), ..Self::new(kind, message.into()) }
    }

    pub(super) fn refuted(found: Box<Counterexample>) -> Self {
        let inputs = found.inputs.iter().map(|(name, value)| format!("{name} = {value}"));
        let input = inputs.chain(found.environment.iter().cloned()).collect::<Vec<_>>().join("; ");
        let [expected, actual] = found.behaviours.clone();
        let summary = format!("{}: {}", found.difference, found.summary);
        Self { input, expected, actual, counterexample: Some(found), ..Self::new(Kind::WrongCode, summary) }
    }

    /// Whether a smaller input that shows `other` may stand for the one that shows this.
    pub(crate) fn is_kept_by(&self, other: &Self) -> bool {
        // New poison is the commonest fault, and a search that may slip into it would lose the rarer wrong value.
        let gives_wrong_value =
            |fault: &Self| fault.counterexample.as_ref().is_some_and(|c| c.difference == Difference::Value);
        (self.kind, &self.symptom) == (other.kind, &other.symptom)
            && (!gives_wrong_value(self) || gives_wrong_value(other))
    }
}
