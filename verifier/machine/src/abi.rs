//! Where the arguments and the result of a function lie, and which bits of their registers are specified.

use crate::{Fallible, Program};
use lockstep_bits::Word;
use lockstep_codegen::{Assignment, Home, Passed, Placement};
use lockstep_ir::{Attributes, Name, Type};

/// Attributes that change how a value is passed, in ways that have no model.
const FOREIGN_ATTRIBUTES: [&str; 8] =
    ["byval", "inalloca", "preallocated", "nest", "swiftself", "swiftasync", "swifterror", "inreg"];
/// The most scalars in one argument or result, and the widest of them.
const MAX_SCALARS: usize = 256;
const MAX_WIDTH: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extension {
    /// The upper bits hold anything.
    Any,
    Sign,
    Zero,
}

/// An integer or a pointer inside a value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scalar {
    /// As `extractvalue` has it.
    pub path: Vec<u32>,
    pub ty: Type,
    /// In bytes, when the value is in memory.
    pub offset: u64,
    pub width: u32,
    pub extension: Extension,
    /// How many bits of its registers are specified.
    pub specified_width: u32,
}

#[derive(Clone)]
pub(crate) struct Argument {
    /// Of the value that it is part of.
    pub position: usize,
    pub scalar: Scalar,
    pub placement: Placement,
}

#[derive(Clone)]
pub(crate) struct Interface {
    pub arguments: Vec<Argument>,
    /// The registers that a variadic function saves, each with the parameter that the source gets for it.
    pub unnamed: Vec<(u8, usize)>,
    pub result: Outcome,
    /// The argument that is also returned, since it is the address of the result.
    pub returned_address: Option<Home>,
    /// How many argument registers are used or skipped.
    pub registers: usize,
    /// How many bytes of the stack hold arguments.
    pub stack_len: u64,
    /// It follows a convention that another compiler may read differently.
    pub is_llvms_own: bool,
    /// It is a call through a variadic type.
    pub is_variadic: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Outcome {
    pub ty: Type,
    pub scalars: Vec<Scalar>,
    /// Where the caller says where to store it, if it does not fit the result registers.
    pub address: Option<Home>,
}

/// The type of an argument or a result, and each list of attributes that applies to it.
pub(crate) type Declared<'a> = (&'a Type, Vec<&'a Attributes>);

impl Scalar {
    /// The specified bits.
    pub fn extend<W: Word>(&self, value: &W) -> W {
        let width = self.specified_width;
        if self.extension == Extension::Sign { value.resize_signed(width) } else { value.resize(width) }
    }
}

impl Program<'_> {
    /// The arguments from `fixed_count` on are variadic.
    pub(crate) fn interface(
        &self,
        convention: Option<&Name>,
        result: Declared<'_>,
        arguments: &[Declared<'_>],
        fixed_count: usize,
    ) -> Fallible<Interface> {
        let words = |scalar: &Scalar| scalar.width.div_ceil(self.word_bits()) as usize;
        let results = scalars(self, &result, true)?;
        let widths: Vec<_> = results.iter().map(|it| it.width).collect();
        let is_in_memory = self.backend().returns_in_memory(&widths, results.iter().map(words).sum());
        if is_in_memory && self.backend().platform().returns_on_stack {
            return Err("a result that is returned on the stack".into());
        }
        let hidden = is_in_memory.then_some(Passed::RESULT_ADDRESS);
        let (mut all, mut passed) = (Vec::new(), Vec::from_iter(hidden));
        for (position, argument) in arguments.iter().enumerate() {
            let scalars = scalars(self, argument, false)?;
            let mut array = Passed::array_of(argument.0, &Vec::from_iter(scalars.iter().map(|it| it.width)));
            let (is_variadic, is_result_address) =
                (position >= fixed_count, argument.1.iter().any(|it| it.has("sret")));
            for scalar in scalars {
                passed.push(Passed {
                    words: words(&scalar),
                    width: scalar.width,
                    is_variadic,
                    is_result_address,
                    array: array.take(),
                    copy: None,
                });
                all.push((position, scalar));
            }
        }
        let mut assignment = self.backend().assign(&passed);
        if let Some(obstacle) = assignment.obstacle {
            return Err(obstacle.into());
        }
        let needs_memory =
            assignment.stack_len > 0 || assignment.placements.iter().any(|it| matches!(it, Placement::Reference(_)));
        // Lockstep's `fastcc` is C's convention. LLVM's is too, until that needs memory.
        let is_llvms_own = match convention.map(|name| &**name) {
            None | Some("ccc") => false,
            Some("fastcc") => {
                needs_memory && self.hints.is_empty() && !self.backend().registers().fast_arguments.is_empty()
            }
            Some(other) => return Err(format!("the calling convention `{other}` in machine code")),
        };
        if is_llvms_own {
            assignment = self.assign_fast(&passed).ok_or("`fastcc` with arguments on the stack")?;
        }
        let mut placements = assignment.placements.into_iter();
        let address = hidden.and_then(|_| match placements.next()? {
            Placement::Words(homes) => Some(homes[0]),
            _ => None,
        });
        let placed = |((position, mut scalar), placement): ((_, Scalar), _)| {
            let is_on_stack = matches!(&placement, Placement::Words(homes) if matches!(homes[0], Home::Stack(_)));
            if is_on_stack && matches!(scalar.width, 1 | 8 | 16) && !self.backend().platform().extends_on_stack {
                scalar.specified_width = scalar.specified_width.min(scalar.width.next_multiple_of(8));
                if scalar.specified_width == scalar.width {
                    scalar.extension = Extension::Any;
                }
            }
            Argument { position, scalar, placement }
        };
        let placed: Vec<_> = all.into_iter().zip(placements).map(placed).collect();
        let is_sret = |it: &&Argument| arguments[it.position].1.iter().any(|list| list.has("sret"));
        let sret = placed.iter().find(is_sret).filter(|_| results.is_empty()).and_then(|it| match &it.placement {
            Placement::Words(homes) => Some(homes[0]),
            _ => None,
        });
        Ok(Interface {
            arguments: placed,
            unnamed: Vec::new(),
            returned_address: address.or(sret).filter(|_| self.backend().platform().returns_result_address),
            result: Outcome { ty: result.0.clone(), scalars: results, address },
            registers: assignment.registers,
            stack_len: assignment.stack_len,
            is_llvms_own,
            is_variadic: false,
        })
    }

    /// How many bits are specified of an integer that is extended.
    pub(crate) fn extended_bits(&self, width: u32, is_result: bool) -> u32 {
        (self.backend().platform().extended_bits)(width, is_result).unwrap_or(width.next_multiple_of(self.word_bits()))
    }

    fn assign_fast(&self, passed: &[Passed]) -> Option<Assignment> {
        let registers = self.backend().registers();
        let mut free = (0..registers.arguments.len() + registers.fast_arguments.len()).map(Home::Register);
        let place = |it: &Passed| Some(Placement::Words((0..it.words).map(|_| free.next()).collect::<Option<_>>()?));
        Some(Assignment { placements: passed.iter().map(place).collect::<Option<_>>()?, ..Assignment::default() })
    }

    pub(crate) fn argument_register(&self, position: usize) -> u8 {
        self.backend().registers().argument(position)
    }
}

fn scalars(program: &Program<'_>, (ty, attributes): &Declared<'_>, is_result: bool) -> Fallible<Vec<Scalar>> {
    let layout = &program.module.layout;
    let has = |name: &str| attributes.iter().any(|list| list.has(name));
    if let Some(name) = FOREIGN_ATTRIBUTES.iter().find(|name| has(name)) {
        return Err(format!("the attribute `{name}` in machine code"));
    }
    let extension = match ty {
        Type::Int(_) if has("signext") => Extension::Sign,
        Type::Int(_) if has("zeroext") => Extension::Zero,
        _ => Extension::Any,
    };
    let (mut found, mut pending) = (Vec::new(), vec![(Vec::new(), *ty, 0)]);
    while let Some((path, ty, offset)) = pending.pop() {
        let count = ty.member_count().unwrap_or(0);
        match ty {
            _ if count as usize + found.len() + pending.len() > MAX_SCALARS => {
                return Err(format!("an argument or a result of more than {MAX_SCALARS} scalars"));
            }
            Type::Void => {}
            Type::Int(1..=MAX_WIDTH) | Type::Ptr(0) => {
                let width = layout.lane_width(ty);
                let (extension, specified_width) = match extension {
                    Extension::Any if width == 1 && program.backend().platform().extends_booleans => {
                        (Extension::Zero, 8)
                    }
                    Extension::Any => (extension, width),
                    _ => (extension, program.extended_bits(width, is_result)),
                };
                found.push(Scalar { path, ty: ty.clone(), offset, width, extension, specified_width });
            }
            Type::Struct(_) | Type::Array(_) => {
                for index in (0..count).rev() {
                    let member = ty.member(index).expect("a counted member");
                    let distance = match ty {
                        Type::Struct(structure) => layout.field_offset(structure, index as usize),
                        _ => layout.alloc_size(member).and_then(|size| size.checked_mul(index)),
                    };
                    let distance = distance.ok_or_else(|| format!("the layout of {ty}"))?;
                    pending.push(([&path[..], &[index as u32]].concat(), member, offset + distance));
                }
            }
            _ => return Err(format!("passing {ty} in machine code")),
        }
    }
    Ok(found)
}
