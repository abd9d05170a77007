//! Keeps a source variable visible to a debugger after its stack object is gone.

use crate::editor::Editor;
use lockstep_ir::{Instruction, Opcode, OtherOp, Piece, Type, Value};

/// Turns each `#dbg_declare` of the whole object into a `#dbg_value` at each store.
pub fn describe_stores(editor: &mut Editor<'_>, object: Value, accesses: &[Value]) {
    for declaration in editor.mentions(object).to_vec() {
        let Some(description) = description(&editor.body.values[declaration]) else { continue };
        for &access in accesses {
            let Instruction { opcode: Opcode::Store(_), operands, .. } = &editor.body.values[access] else { continue };
            let opening = Piece::Text(format!("({} ", editor.body.type_of(&operands[0])).into());
            let pieces = vec![opening, Piece::Operand(0), description.clone()];
            let record = Opcode::Other(OtherOp { mnemonic: "#dbg_value".into(), terminator: false, pieces }.into());
            let record = Instruction::new(record, Type::Void, vec![operands[0].clone()]);
            editor.insert(record, access);
        }
        editor.remove(declaration);
    }
}

/// What follows the address: the variable, an empty expression and the place in the source.
fn description(declaration: &Instruction) -> Option<Piece> {
    let Opcode::Other(record) = &declaration.opcode else { return None };
    let [.., Piece::Operand(0), rest @ Piece::Text(text)] = &record.pieces[..] else { return None };
    (&*record.mnemonic == "#dbg_declare" && text.contains("!DIExpression()")).then(|| rest.clone())
}
