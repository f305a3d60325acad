// What a node costs on the module's target. Every limit on size or time is in these units.
#pragma once

#include "weir/graph/node.h"

namespace weir {

struct Cost {
  unsigned size;    ///< In machine instructions.
  unsigned latency; ///< In cycles; 0 if the node becomes part of its user.
};

Cost costOf(const NodeTable &table, Value id);

inline unsigned sizeOf(const NodeTable &table, Value id) { return costOf(table, id).size; }

/// Whether a node takes longer than plain arithmetic or a load, so that no path should run it for nothing.
bool isSlow(const NodeTable &table, Value id);

/// The general registers.
struct Registers {
  unsigned all;
  unsigned preserved; ///< By a call.
};

Registers registersOf(const NodeTable &table);

/// What a call costs its caller in registers that it clobbers, and a function in saving them, returning and padding.
inline constexpr unsigned sizeOfClobbers = 3, sizeOfFrame = 4;

constexpr unsigned sizeOfCall(size_t arguments) { return 1 + arguments + sizeOfClobbers; }

/// What a port costs on each way into its label.
inline constexpr unsigned sizeOfMove = 1;

} // namespace weir
