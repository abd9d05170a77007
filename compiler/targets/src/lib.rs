//! The instruction sets, a folder for each. A new one implements [`InstructionSet`], and is registered below.

pub mod aarch64;
mod claim;
mod emulator;
pub mod hexagon;
mod instruction_set;
mod loader;
pub mod riscv;
pub mod runtime;
pub mod systemz;
pub mod text;
pub mod thumb;
pub mod x86;
pub mod xcore;

pub use claim::{Claim, Claims, Fresh};
pub use emulator::Emulator;
pub use instruction_set::InstructionSet;

use lockstep_bits::Word;
use lockstep_codegen::{
    Backend, Control, Effect, Fixup, Inst, Patch, Processor, Stop,
    relocatable::{Machine, Object},
};
use lockstep_ir::{AttributeValue, Metadata, Module};
use lockstep_rules::MachineOp;

/// Declares [`Target`], and `each!`, which runs an expression on the instruction set inside one.
macro_rules! targets {
    ($($variant:ident($set:ty),)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Target {
            $($variant($set),)*
        }

        $(impl From<$set> for Target {
            fn from(set: $set) -> Self {
                Self::$variant(set)
            }
        })*

        impl Target {
            /// Each one without features.
            fn bases() -> impl Iterator<Item = Self> {
                std::iter::empty()$(.chain(<$set>::BASES.iter().copied().map(Self::$variant)))*
            }
        }

        macro_rules! each {
            ($target:expr, $it:ident => $body:expr) => {
                match $target {
                    $(Target::$variant($it) => $body,)*
                }
            };
        }
    };
}

targets! {
    RiscV(riscv::RiscV),
    Hexagon(hexagon::Hexagon),
    AArch64(aarch64::AArch64),
    X86(x86::X86),
    SystemZ(systemz::SystemZ),
    XCore(xcore::XCore),
    Thumb(thumb::Thumb),
}

/// Why a function did not return as the ABI says.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// It called this function, which is neither in the object nor a runtime helper.
    Unresolved(String),
    /// The bytes at this address are no instruction of the table.
    Unlisted(u64),
    Fault(String),
}

fn module_flag<'a>(module: &'a Module, name: &str) -> Option<&'a str> {
    let (_, flags) = module.named_metadata.iter().find(|(list, _)| &**list == "llvm.module.flags")?;
    flags.iter().find_map(|flag| match module.resolve(flag) {
        Metadata::Tuple { items, .. } => match &items[..] {
            [_, Metadata::String(key), Metadata::String(value)] if **key == *name => Some(&**value),
            _ => None,
        },
        _ => None,
    })
}

/// The parts of a triple that name a system whose objects are not ELF, or whose ABI is not the one modelled.
const FOREIGN_SYSTEMS: [&str; 10] =
    ["apple", "darwin", "macos", "ios", "windows", "win32", "mingw", "cygwin", "uefi", "gnu_ilp32"];

/// What the methods mean is said in [`InstructionSet`].
impl Target {
    /// The target for a module that names none: this processor, with ELF and its System V ABI.
    pub const HOST: &str = std::env::consts::ARCH;

    /// `features` is a list such as `+m,+c,-zba`.
    pub fn new(triple: &str, features: &str) -> Result<Self, String> {
        let (name, system) = triple.split_once('-').unwrap_or((triple, ""));
        let base = Self::bases().find(|base| each!(base, it => it.names().contains(&name))).ok_or_else(|| {
            let names: Vec<_> = Self::bases().map(|base| base.name()).collect();
            format!("there is no target `{triple}`; there are {}", names.join(", "))
        })?;
        let is_foreign = |part: &str| FOREIGN_SYSTEMS.iter().any(|it| part.starts_with(it)) || part.ends_with("x32");
        if system.split('-').any(is_foreign) {
            return Err(format!("`{triple}` has another ABI; only ELF with that of Linux is supported"));
        }
        each!(base, it => it.named(name).on_system(system).with(features).map(Self::from))
    }

    /// With the features of the module's first function, as far as the target knows them, and then `features`.
    pub fn for_module(triple: &str, module: &Module, features: &str) -> Result<Self, String> {
        let first = module.definitions().next().and_then(|id| module.globals[id].function());
        let mut attributes = first.into_iter().flat_map(|function| function.attributes.iter());
        let stated = match attributes
            .find(|attribute| &*attribute.name == "target-features")
            .map(|attribute| &attribute.value)
        {
            Some(AttributeValue::String(Some(list))) => &**list,
            _ => "",
        };
        let is_usable = |feature: &&str| feature.starts_with('+') && Self::new(triple, feature).is_ok();
        let known: Vec<_> = stated.split(',').filter(is_usable).chain([features]).collect();
        let target = Self::new(triple, &known.join(","))?;
        module_flag(module, "target-abi")
            .map_or(Ok(target), |abi| each!(target, it => it.with_abi(abi).map(Self::from)))
    }

    /// The first part of its triple.
    pub fn name(&self) -> &'static str {
        each!(self, it => it.names()[0])
    }

    pub fn feature_list(&self) -> String {
        each!(self, it => it.feature_list())
    }

    pub fn triple_of(machine: Machine) -> Option<&'static str> {
        Self::bases().find(|base| base.backend().machine() == machine).map(|base| base.name())
    }

    pub fn with_all_features(self) -> Self {
        each!(self, it => it.with_all_features().into())
    }

    pub fn meaning<W: Word>(&self, op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
        each!(self, it => it.meaning(op, operands))
    }

    pub fn pseudo_meaning<W: Word>(&self, row: u16, arguments: &[W], unknown: &W) -> (Effect<W>, W) {
        each!(self, it => it.pseudo_meaning(row, arguments, unknown))
    }

    pub fn execute<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patches: &[Patch<P::Word>],
    ) -> Result<Control<P::Word>, Stop> {
        each!(self, it => it.execute_with_all(processor, pc, inst, patches))
    }

    pub fn has_abi_of(&self, flags: object::elf::FileFlags) -> bool {
        each!(self, it => it.has_abi_of(flags))
    }

    pub fn fixup(&self, ty: object::elf::RelocationType) -> Option<Fixup> {
        each!(self, it => it.fixup(ty))
    }

    pub fn is_linkable<W: Word>(&self, address: &W) -> W {
        each!(self, it => it.is_linkable(address))
    }

    /// Links the object by itself, and calls a function with the address of `buffer`, under emulation.
    pub fn run(&self, object: &Object, function: &str, buffer: &mut [u8], max_steps: u64) -> Result<(), Failure> {
        each!(*self, it => Emulator::new(it).run(object, function, buffer, max_steps))
    }

    pub fn has_outside_tools(&self) -> bool {
        each!(self, it => it.has_outside_tools())
    }

    pub fn start_up_code(&self) -> &'static str {
        each!(self, it => it.start_up_code())
    }

    /// Such as `qemu-riscv64`.
    pub fn qemu_program(&self) -> String {
        format!("qemu-{}", each!(self, it => it.qemu_architecture()))
    }

    pub fn qemu_processor(&self) -> String {
        each!(self, it => it.qemu_processor())
    }

    /// Each target, with all of its features.
    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        Self::bases().map(|base| (base.name(), base.with_all_features()))
    }

    /// Each target with enough sets of features that, between them, each rule can apply.
    pub fn samples() -> impl Iterator<Item = Self> {
        Self::bases().flat_map(|base| each!(base, it => it.samples().into_iter().map(Self::from).collect::<Vec<_>>()))
    }

    pub fn backend(&self) -> &dyn Backend {
        each!(self, it => it)
    }
}

impl Claims for Target {
    fn claims<W: Word>(&self, fresh: Fresh<'_, W>) -> Vec<Claim<W>> {
        each!(self, it => it.claims(fresh))
    }
}

/// Such as `riscv64 +i,+m,+c`.
impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let features = self.feature_list();
        write!(f, "{}{}{features}", self.name(), if features.is_empty() { "" } else { " " })
    }
}
