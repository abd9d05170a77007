//! Reads the string of `target datalayout`.

use super::layout::{Alignment, DataLayout, Pointer, Rules};

/// Why a specification is wrong.
type Checked<T> = Result<T, &'static str>;

impl std::str::FromStr for DataLayout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut layout = DataLayout { text: Some(text.into()), ..Default::default() };
        move_widest_integer(&mut layout.rules, 64);
        // `ni` marks pointers that a later `p` may describe, so it goes last.
        let mut specifications: Vec<_> = text.split('-').filter(|_| !text.is_empty()).collect();
        specifications.sort_by_key(|specification| specification.starts_with("ni"));
        for specification in specifications {
            apply(&mut layout, specification)
                .map_err(|cause| format!("invalid data layout specification `{specification}`: {cause}"))?;
        }
        drop_redundant(&mut layout.rules);
        Ok(layout)
    }
}

fn move_widest_integer(rules: &mut Rules, width: u32) {
    if let Some((_, align)) = rules.integers.pop_last() {
        rules.integers.insert(width, align);
    }
}

fn drop_redundant(rules: &mut Rules) {
    rules.other_pointers.retain(|_, pointer| *pointer != rules.pointer);
    for table in [&mut rules.floats, &mut rules.vectors] {
        table.retain(|&width, align| *align != Alignment::natural(width.into()));
    }
    move_widest_integer(rules, u32::MAX);
    let mut wider = rules.integers.clone().into_values().skip(1);
    rules.integers.retain(|_, align| wider.next() != Some(*align));
}

fn apply(layout: &mut DataLayout, specification: &str) -> Checked<()> {
    let rules = &mut layout.rules;
    let (letter, rest) = specification.split_at_checked(1).ok_or("it must start with a letter")?;
    let parts: Vec<_> = rest.split(':').collect();
    match (letter, parts.as_slice()) {
        ("e" | "E", [""]) => rules.big_endian = letter == "E",
        ("m", ["", "e" | "l" | "m" | "o" | "x" | "w" | "a"]) | ("s", _) => {}
        ("S", [bits]) => drop(align_bytes(bits, true)?),
        ("P", [space]) => rules.program_space = number(space)?,
        ("G", [space]) => rules.global_space = number(space)?,
        ("A", [space]) => rules.alloca_space = number(space)?,
        ("F", [part]) if part.starts_with(['i', 'n']) => {
            rules.function = Some((align_bytes(&part[1..], false)?, part.starts_with('n')));
        }
        ("n", ["i", spaces @ ..]) => {
            for space in spaces {
                let space = positive(space)?;
                rules.other_pointers.insert(space, Pointer { unstable: true, ..rules.pointer(space) });
            }
        }
        ("n", widths) => widths.iter().try_for_each(|width| positive(width).map(drop))?,
        ("a", ["" | "0", aligns @ ..]) => rules.aggregate = alignment(aligns, true)?,
        ("i" | "f" | "v", [width, aligns @ ..]) => {
            let (width, align) = (positive(width)?, alignment(aligns, false)?);
            match letter {
                "i" if width == 8 && align.abi != 1 => return Err("i8 must be aligned to 8 bits"),
                "i" => rules.integers.insert(width, align),
                "f" => rules.floats.insert(width, align),
                _ => rules.vectors.insert(width, align),
            };
        }
        ("p", [head, width, rest @ ..]) if rest.len() <= 3 => apply_pointer(layout, head, positive(width)?, rest)?,
        _ => return Err("it has no known form"),
    }
    Ok(())
}

/// `head` is `[<flags>][<space>][(<name>)]`, and `rest` the alignments and the index width.
fn apply_pointer(layout: &mut DataLayout, head: &str, width: u32, rest: &[&str]) -> Checked<()> {
    let (head, name) = head.strip_suffix(')').and_then(|head| head.split_once('(')).unwrap_or((head, ""));
    let digits = head.trim_start_matches(['u', 'e']);
    let space = if digits.is_empty() { 0 } else { number(digits)? };
    let index_width = rest.get(2).map_or(Ok(width), |index| positive(index))?;
    if index_width > width {
        return Err("the index is wider than the pointer");
    }
    let align = alignment(&rest[..rest.len().min(2)], false)?;
    let pointer =
        Pointer { width, index_width, align, unstable: head.contains('u'), external_state: head.contains('e') };
    match space {
        0 if pointer.unstable || pointer.external_state => return Err("address space 0 must be integral"),
        0 => layout.rules.pointer = pointer,
        _ => drop(layout.rules.other_pointers.insert(space, pointer)),
    }
    if !name.is_empty() {
        layout.space_names.push((name.into(), space));
    }
    Ok(())
}

fn number(digits: &str) -> Checked<u32> {
    digits.parse().ok().filter(|&value| value < 1 << 24).ok_or("expected a number below 2^24")
}

fn positive(digits: &str) -> Checked<u32> {
    Some(number(digits)?).filter(|&value| value > 0).ok_or("expected a number above zero")
}

fn align_bytes(digits: &str, may_be_zero: bool) -> Checked<u64> {
    match number(digits)? {
        0 if may_be_zero => Ok(1),
        bits @ 8..=0xffff if bits.is_power_of_two() => Ok(u64::from(bits / 8)),
        _ => Err("an alignment must be a power of two from 8 to 32768 bits"),
    }
}

fn alignment(parts: &[&str], may_be_zero: bool) -> Checked<Alignment> {
    let (&[abi @ preferred] | &[abi, preferred]) = parts else {
        return Err("expected one or two alignments");
    };
    let (abi, preferred) = (align_bytes(abi, may_be_zero)?, align_bytes(preferred, may_be_zero)?);
    if preferred < abi {
        Err("the preferred alignment is below the required one")
    } else {
        Ok(Alignment { abi, preferred })
    }
}
