//! A property's seed inputs, and mutants made from their words.

use super::Input;
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use std::{collections::BTreeSet, fs, io, path::Path};
use walkdir::WalkDir;

const ODD_WORDS: &[&[u8]] =
    &[b"0 ", b"-1 ", b"18446744073709551615 ", b"%\"\"", b"@\"\"", "é".as_bytes(), b"\0", b"\\", b"\xff"];

pub struct Seeds {
    pub inputs: Vec<Vec<u8>>,
    /// Each once, so that a rare keyword is as likely as a common one.
    words: Vec<Vec<u8>>,
}

impl Seeds {
    pub fn read(input: Input, repository: &Path) -> io::Result<Self> {
        let mut inputs = Vec::new();
        for entry in input.seeds().iter().flat_map(|folder| WalkDir::new(repository.join(folder)).sort_by_file_name()) {
            let path = entry?.into_path();
            if path.is_file() {
                inputs.push(fs::read(path)?);
            }
        }
        let words: BTreeSet<_> = inputs.iter().flat_map(|input| words(input)).map(<[u8]>::to_vec).collect();
        Ok(Self { inputs, words: words.into_iter().collect() })
    }

    /// Changes one or two whole words, since most changes to a byte of text end in the lexer.
    pub fn mutant(&self, bytes: &[u8], seed: u64) -> Vec<u8> {
        let (mut words, random) = (words(bytes), &mut SmallRng::seed_from_u64(seed));
        words.push(b"");
        for _ in 0..random.random_range(1..=2) {
            let [here, there] = [(); 2].map(|()| random.random_range(0..words.len()));
            let other = self.words.choose(random).map_or(&[][..], Vec::as_slice);
            match random.random_range(0..10) {
                0 => words.truncate(here + 1),
                1 => words[here] = b"",
                2 => words.swap(here, there),
                3 | 4 => words.insert(here, other),
                5 => words[here] = other,
                6 => words[here] = ODD_WORDS[random.random_range(0..ODD_WORDS.len())],
                7 => words[here] = words[here].trim_ascii_end(),
                8 => words.insert(here, words[there]),
                _ => words[here] = words[there],
            }
        }
        words.concat()
    }
}

/// Each ends with the byte that parts it from the next.
fn words(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|byte| !byte.is_ascii_alphanumeric() && !b"%@!#_".contains(byte)).collect()
}
