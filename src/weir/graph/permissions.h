// What a pass may do with a node, as far as its edges and guard allow. The answers come from the table in ops.def.
// What that table does not know may only be inlined, since LLVM lists the exceptions to that.
#pragma once

#include "weir/graph/node.h"

namespace weir {

using Permissions = uint8_t;
namespace may {
enum : Permissions {
  Nothing = 0,
  Move = 1 << 0,    ///< Run at another point of its function.
  Copy = 1 << 1,    ///< Be one of several copies, on other paths or in other iterations.
  Merge = 1 << 2,   ///< Stand for an equal node too.
  Inline = 1 << 3,  ///< Go into a caller, with the rest of its function.
  Outline = 1 << 4, ///< Go into a new function, which its own then calls.
  Vary = 1 << 5,    ///< Get its operands through ports or parameters; see `mayVary`.
  Anything = Move | Copy | Merge | Inline | Outline | Vary,
};
} // namespace may

Permissions permissionsOf(const NodeTable &table, const Node &node, ArrayRef<Value> operands);

/// Whether a node has all the `wanted` permissions.
inline bool allows(const NodeTable &table, Value id, Permissions wanted) {
  return (permissionsOf(table, table[id], table.operands(id)) & wanted) == wanted;
}

/// Whether one operand may be replaced by a port, a select or a parameter.
bool mayVary(const NodeTable &table, Value user, unsigned position);

/// Whether LLVM demands of an operand that it be no port or select.
bool mustBeNamed(const NodeTable &table, Value user, unsigned position);

/// Whether a port may have this type.
bool isPortType(const Type *type);

/// Whether a value may be an operand of a port.
bool mayPassThroughPort(const NodeTable &table, Value value);

} // namespace weir
