// A graph under construction. Its author says only what runs, in which order, and where control goes:
// straight runs of nodes (blocks), joined by edges in any pattern. Sealing derives the rest, and is the
// only code that writes it: gammas, thetas and handlers, ports for variables and for values that leave
// their region, and all state and guard operands. So no pass can leave a graph badly nested or wired.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

using BlockId = uint32_t;
using EdgeId = uint32_t;
enum class Variable : uint32_t {};

class Draft : public NodeTable {
public:
  struct Edge {
    BlockId from, to;
    uint32_t column; ///< Which operand of the target's ports this edge passes.
    Value output;    ///< An outcome or landing pad, which exists only once the edge is taken.
  };

  struct Block {
    NodeRange body = {}; ///< `body.last` is the node that ends the block.
    EdgeId firstEdge = 0;
    uint32_t edgeCount = 0, columns = 0;
    SmallVector<Value, 2> ports = {};
    BlockId joinOf = noIndex; ///< With `keepsShape`: the block whose gamma it is the join of.
    LoopShape loop = {};      ///< Used if the block turns out to head a loop.
  };

  /// A source variable that a draft's variable holds, for debug records.
  struct Description {
    const DebugRecord *record;
    llvm::DILocation *location;
  };

  /// Starts in the entry block, with a node for each parameter.
  Draft(Context &context, llvm::Function &function, uint32_t expectedNodes = 0);

  static Value parameter(unsigned position) { return Value::node(position); }

  BlockId addBlock();
  Value addPort(BlockId block, Type *type, ArrayRef<Value> incoming = {});
  void open(BlockId block);
  /// The open block, or `noIndex` after one has ended.
  BlockId current() const { return openBlock; }

  /// Appends a node to the open block, with the effects that `node` states. A slot joins the frame's split.
  Value append(const Node &node, ArrayRef<Value> operands = {}) {
    Value id = push(node, operands);
    if (node.op == Op::Slot)
      slots.push_back(id);
    return id;
  }
  /// Ends the open block with a gamma or an end. `addEdge` then gives its arms, or an exit's target.
  Value close(const Node &node, ArrayRef<Value> operands = {});
  EdgeId addEdge(BlockId from, BlockId to, Value output = {});
  EdgeId jump(BlockId to, llvm::DILocation *location = nullptr);

  /// A variable may be assigned and read anywhere; it starts as `initial`.
  Variable addVariable(Value initial, ArrayRef<Description> descriptions = {});
  void assign(Variable variable, Value value);
  Value read(Variable variable);
  /// A read that only a debug record may use.
  Value readForRecord(Variable variable);
  /// Whether a node would not be there without debug information.
  bool servesDebugger(Value node) const { return is(node, Op::Debug) || (is(node, Op::Read) && (*this)[node].flags); }

  using NodeTable::operator[];
  Node &edit(Value node) { return nodes[node.index()]; }
  MutableArrayRef<Value> editOperands(Value node) {
    return {operandPool.data() + (*this)[node].firstOperand, (*this)[node].operandCount};
  }
  /// `operands` must not point into this draft.
  void setOperands(Value node, ArrayRef<Value> operands);

  enum class DeadNodes : uint8_t { Keep, Remove };
  /// Makes the graph. The draft is spent afterwards.
  Graph seal(DeadNodes dead = DeadNodes::Remove);

  auto edgesOf(BlockId block) const {
    return llvm::seq<EdgeId>(blocks[block].firstEdge, blocks[block].firstEdge + blocks[block].edgeCount);
  }

  struct VariableInfo {
    Value initial;
    ArrayRef<Description> descriptions;
  };
  SmallVector<Block, 8> blocks;
  SmallVector<Edge, 16> edges;
  SmallVector<VariableInfo, 8> variables;
  SmallVector<Value, 8> slots;
  /// The blocks are already in the textbook form, which sealing must not tidy away.
  bool keepsShape = false;

private:
  BlockId openBlock = noIndex;
};

} // namespace weir
