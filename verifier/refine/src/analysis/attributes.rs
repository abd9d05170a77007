//! What each attribute is to a proof.

use lockstep_ir::{Attribute, AttributeValue, semantics::is_modelled_value_attribute};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// The model gives it its meaning, or it has none for the program's behaviour.
    Settled,
    /// Part of how values are passed, so it must not change.
    Convention,
    /// Breaking it is undefined behaviour that the model does not see. An unknown attribute is one of these.
    Promise,
    /// It changes what a call does in a way that has no model.
    Unsupported,
}

const HINTS: &[&str] = &[
    "alignstack",
    "alwaysinline",
    "builtin",
    "cold",
    "disable_sanitizer_instrumentation",
    "elementtype",
    "fn_ret_thunk_extern",
    "hot",
    "hybrid_patchable",
    "immarg",
    "inlinehint",
    "jumptable",
    "minsize",
    "nobuiltin",
    "nocf_check",
    "noduplicate",
    "noimplicitfloat",
    "noinline",
    "nomerge",
    "nonlazybind",
    "nooutline",
    "noprofile",
    "noredzone",
    "nosanitize_bounds",
    "nosanitize_coverage",
    "optdebug",
    "optforfuzzing",
    "optnone",
    "optsize",
    "safestack",
    "shadowcallstack",
    "skipprofile",
    "speculative_load_hardening",
    "ssp",
    "sspreq",
    "sspstrong",
    "strictfp",
    "uwtable",
    "vscale_range",
];

pub(crate) fn role(attribute: &Attribute) -> Role {
    match &*attribute.name {
        _ if matches!(attribute.value, AttributeValue::String(_)) => Role::Settled,
        // A loop that a proof covers ends, so it keeps `mustprogress`.
        "noreturn" | "nounwind" | "willreturn" | "mustprogress" | "null_pointer_is_valid" => Role::Settled,
        name if is_modelled_value_attribute(name) || HINTS.contains(&name) || name.starts_with("sanitize_") => {
            Role::Settled
        }
        "byval" | "sret" | "byref" | "zeroext" | "signext" | "noext" | "inreg" | "nest" | "swiftself"
        | "swiftasync" => Role::Convention,
        "inalloca" | "preallocated" | "swifterror" | "returns_twice" | "naked" | "presplitcoroutine" => {
            Role::Unsupported
        }
        _ => Role::Promise,
    }
}

/// Whether the model of a call keeps its callee to this promise, so that a counterexample cannot break it.
pub(crate) fn is_kept_by_model(attribute: &Attribute) -> bool {
    const KEPT: [&str; 13] = [
        "allocalign",
        "allockind",
        "allocptr",
        "allocsize",
        "memory",
        "nocallback",
        "nofree",
        "norecurse",
        "nosync",
        "readnone",
        "readonly",
        "returned",
        "speculatable",
    ];
    match &attribute.value {
        AttributeValue::Text(components) if &*attribute.name == "captures" => !components.contains("provenance"),
        _ => KEPT.contains(&&*attribute.name),
    }
}
