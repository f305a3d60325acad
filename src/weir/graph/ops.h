// The operations and their traits, from the one table in ops.def.
#pragma once

#include <llvm/IR/FMF.h>
#include <llvm/IR/Instruction.h>

#include <array>
#include <cstdint>

namespace weir {

enum class Op : uint8_t {
#define WEIR_OP(name, text, opcode, traits, permissions) name,
#include "weir/graph/ops.def"
};

namespace trait {
enum : uint16_t {
  None = 0,
  Label = 1 << 0,
  Gamma = 1 << 1,
  End = 1 << 2,
  Output = 1 << 3,
  Binary = 1 << 4,
  Commutes = 1 << 5,
  Associates = 1 << 6,
  Cast = 1 << 7,
  Calls = 1 << 8,
  Loads = 1 << 9,
  Stores = 1 << 10,
  Traps = 1 << 11,
  SplitsFrame = 1 << 12,
  Opaque = 1 << 13,
};

struct Row {
  const char *text;
  uint8_t opcode;
  uint16_t traits;
};

#define LLVM(name) llvm::Instruction::name
inline constexpr std::array table = {
#define WEIR_OP(name, text, opcode, traits, permissions) Row{text, opcode, traits},
#include "weir/graph/ops.def"
};
#undef LLVM
} // namespace trait

constexpr bool has(Op op, unsigned traits) { return (trait::table[unsigned(op)].traits & traits) != 0; }
constexpr const char *textOf(Op op) { return trait::table[unsigned(op)].text; }
constexpr unsigned opcodeOf(Op op) { return trait::table[unsigned(op)].opcode; }

/// The operation that stands for an LLVM opcode, or `Generic`.
inline Op opOf(unsigned opcode) {
  static constexpr auto ops = [] {
    std::array<Op, llvm::Instruction::OtherOpsEnd> result{};
    result.fill(Op::Generic);
    for (unsigned i = 0; i < trait::table.size(); ++i)
      result[trait::table[i].opcode] = Op(i);
    return result;
  }();
  return ops[opcode];
}

/// What a node does besides computing its value; of a gamma or theta, what its regions do.
using Effects = uint8_t;
namespace effect {
enum : Effects {
  Reads = 1 << 0,        ///< Reads the memory state.
  Writes = 1 << 1,       ///< Succeeds the memory state.
  Io = 1 << 2,           ///< Succeeds the io state.
  Frame = 1 << 3,        ///< Splits or succeeds the frame state.
  Heap = 1 << 4,         ///< Splits or succeeds the heap state.
  Guarded = 1 << 5,      ///< Is safe only from its guard on.
  MayNotReturn = 1 << 6, ///< May exit or never end: succeeds io and memory, and yields a control token.
  MayThrow = 1 << 7,

  Observable = Writes | Io | MayNotReturn,
  Successor = Observable | Frame | Heap,
  Unknown = Reads | Observable | Guarded,
};
} // namespace effect

/// The bits of `Node::flags` for integer operations, as LLVM numbers them.
namespace flag {
enum : uint8_t { NUW = 1, NSW = 2, Exact = 1, Disjoint = 1, NonNegative = 1, SameSign = 1 };

/// The fast-math flags that let a sum or product be computed in any order.
inline constexpr uint8_t reorderable = llvm::FastMathFlags::AllowReassoc | llvm::FastMathFlags::NoSignedZeros;
/// On a load: nothing ever writes what it reads, though its address does not show that.
inline constexpr uint8_t constantMemory = 1;
} // namespace flag

} // namespace weir
