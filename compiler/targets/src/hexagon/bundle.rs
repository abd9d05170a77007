//! Joining the compiler's packets.

use super::{
    encode::encode,
    packet::{Packet, Statement},
    shape::Action,
    table::TABLE,
};

/// So far that a jump needs an extender, which its packet must leave room for.
const FAR: i64 = 1 << 30;

/// One packet that does what these do one after the other.
pub(super) fn join(mut packet: Packet, next: Packet) -> Option<Packet> {
    let [mut statement]: [Statement; 1] = next.statements.try_into().ok()?;
    let (earlier, shape) = (&packet.statements, statement.shape());
    let written: Vec<_> = earlier.iter().flat_map(Statement::written).collect();
    let is_barrier = |it: &Statement| {
        it.shape().branches() || it.shape().text == super::backend::TRAP || (it.shape().stores() && shape.loads())
    };
    if shape.text == super::backend::TRAP
        || earlier.iter().any(is_barrier)
        || statement.written().iter().any(|it| written.contains(it))
    {
        return None;
    }
    // The circular forms also read the start of the buffer, which no operand names.
    let reads_start = shape.text.contains(":circ") && written.contains(&super::register::CS0);
    match Vec::from_iter(statement.named().into_iter().filter(|number| written.contains(number)))[..] {
        _ if reads_start => return None,
        [] => {}
        [only] if shape.guard().is_some() && statement.register(0) == Some(only) => {
            statement.shape = TABLE.shape_of(&shape.text.replacen("P)", "P.new)", 1))?
        }
        [only] if shape.stores() && statement.register(statement.operands.len() - 1) == Some(only) => {
            statement.shape = TABLE.shape_of(&format!("{}.new", shape.text))?
        }
        _ => return None,
    }
    packet.statements.push(statement);
    let distance = matches!(shape.action, Action::Jump).then_some(FAR);
    encode(&packet, &|_, _| distance, 0).is_ok().then_some(packet)
}
