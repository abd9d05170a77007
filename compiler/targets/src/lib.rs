//! The instruction sets, a folder for each. A new one is registered in [`Target`].

pub mod riscv;
pub mod runtime;

use lockstep_bits::Word;
use lockstep_codegen::{Backend, Control, Effect, Fixup, Inst, Patch, Processor, Stop, relocatable::Object};
use lockstep_ir::{AttributeValue, Metadata, Module};
use lockstep_rules::MachineOp;
use object::Architecture;
use riscv::RiscV;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    RiscV(RiscV),
}

/// Why a function did not return as the ABI says.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// It called this function, which is neither in the object nor a runtime helper.
    Unresolved(String),
    Fault(String),
}

/// The first part of each triple that has a target, and what ELF calls it.
const ARCHITECTURES: [(&str, Architecture); 2] =
    [("riscv32", Architecture::Riscv32), ("riscv64", Architecture::Riscv64)];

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

impl Target {
    /// `features` is a list such as `+m,+c,-zba`.
    pub fn new(triple: &str, features: &str) -> Result<Self, String> {
        match triple.split('-').next().unwrap_or_default() {
            "riscv32" => RiscV::base(32).with(features).map(Self::RiscV),
            "riscv64" => RiscV::base(64).with(features).map(Self::RiscV),
            _ => Err(format!(
                "there is no target `{triple}`; there are {}",
                ARCHITECTURES.map(|(name, _)| name).join(", ")
            )),
        }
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
        let Self::RiscV(riscv) = Self::new(triple, &known.join(","))?;
        module_flag(module, "target-abi").map_or(Ok(riscv), |abi| riscv.with_abi(abi)).map(Self::RiscV)
    }

    pub fn triple_of(architecture: Architecture) -> Option<&'static str> {
        ARCHITECTURES.iter().find(|(_, known)| *known == architecture).map(|(name, _)| *name)
    }

    pub fn with_all_features(self) -> Self {
        let Self::RiscV(riscv) = self;
        Self::RiscV(RiscV { extensions: riscv.extensions | riscv::Extensions::IN_TABLE, ..riscv })
    }

    /// What an instruction of a rule does, and whether it can be encoded and linked with these operands.
    pub fn meaning<W: Word>(&self, op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
        let Self::RiscV(_) = self;
        RiscV::meaning(op, operands)
    }

    /// Runs one instruction, on numbers or on terms.
    pub fn execute<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patch: Option<&Patch<P::Word>>,
    ) -> Result<Control<P::Word>, Stop> {
        let Self::RiscV(_) = self;
        RiscV::execute(processor, pc, inst, patch)
    }

    /// Whether an object with these flags passes integers as the target's ABI does.
    pub fn has_abi_of(&self, flags: object::elf::FileFlags) -> bool {
        let Self::RiscV(_) = self;
        flags.0 & (object::elf::EF_RISCV_RVE.0 | object::elf::EF_RISCV_RV64ILP32.0) == 0
    }

    /// `None` for a relocation without a model.
    pub fn fixup(&self, ty: object::elf::RelocationType) -> Option<Fixup> {
        let Self::RiscV(_) = self;
        riscv::fixup(ty)
    }

    /// Whether the code model lets a relocation hold this address.
    pub fn is_linkable<W: Word>(&self, address: &W) -> W {
        let Self::RiscV(_) = self;
        riscv::is_within_reach(address)
    }

    /// Links the object by itself, and calls a function with the address of `buffer`, under emulation.
    pub fn run(&self, object: &Object, function: &str, buffer: &mut [u8], max_steps: u64) -> Result<(), Failure> {
        let Self::RiscV(riscv) = self;
        riscv.run(object, function, buffer, max_steps)
    }

    /// Assembly for a Linux program that calls `lockstep.driver` on a buffer, and that exits at `lockstep.missing`.
    pub fn start_up_code(&self) -> &'static str {
        let Self::RiscV(_) = self;
        include_str!("riscv/start.s")
    }

    /// For QEMU's `-cpu`.
    pub fn qemu_processor(&self) -> String {
        let Self::RiscV(riscv) = self;
        format!("rv{},zbkb=true", riscv.xlen)
    }

    /// Each target, with all of its features.
    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        ARCHITECTURES
            .into_iter()
            .map(|(name, _)| (name, Self::new(name, "").expect("a listed target").with_all_features()))
    }

    /// Each target without features, with some, and with all. Between them, each rule can apply.
    pub fn samples() -> impl Iterator<Item = Self> {
        Self::all().flat_map(|(name, full)| {
            let [base, some] = ["", "+m,+c"].map(|features| Self::new(name, features).expect("a listed target"));
            [base, some, full]
        })
    }

    pub fn backend(&self) -> &dyn Backend {
        let Self::RiscV(riscv) = self;
        riscv
    }
}

/// Such as `riscv64 +i,+m,+c`.
impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self::RiscV(RiscV { xlen, extensions }) = self;
        write!(f, "riscv{xlen} +{}", extensions.names().join(",+"))
    }
}
