// The one builder that every pass writes through. As it appends it folds constants, applies the
// algebraic rules, reuses an equal node that is certain to have run, forwards stores and loads to
// later loads, and follows a gamma whose selector is known. So a copy of a graph is also its clean-up.
//
// Labels are entered in an order in which all jumps to a label come first, except those that repeat a loop.
#pragma once

#include "weir/analysis/alias.h"
#include "weir/analysis/operation.h"
#include "weir/analysis/predicates.h"
#include "weir/builder/facts.h"
#include "weir/builder/memory.h"
#include "weir/graph/draft.h"
#include "weir/graph/permissions.h"
#include "weir/graph/tree.h"

namespace weir {

enum class Label : uint32_t {};

class Builder {
public:
  enum class Mode : uint8_t { Verbatim, Simplify };

  /// Starts a new body for the function of `original`.
  Builder(const Graph &original, Analyses &analyses, Mode mode = Mode::Simplify)
      : Builder(original, original.function(), analyses, mode) {}
  Builder(const Graph &original, llvm::Function &function, Analyses &analyses, Mode mode);
  Graph finish();

  Draft draft;
  Analyses &analyses;
  Aliases aliases{draft, analyses};
  Context &context() const { return draft.context(); }
  bool simplifies() const { return mode == Mode::Simplify; }

  /// Appends an operation, or finds a value that makes it needless. A store or the like may give nothing.
  Value add(Node node, ArrayRef<Value> given);

  // Shorthands. They take the location of the node that is being added, or else of the last one.
  Value binary(Op op, Value a, Value b, uint8_t flags = 0);
  Value binary(Op op, Value a, const APInt &b, uint8_t flags = 0) { return binary(op, a, context().integer(b), flags); }
  Value compare(Predicate predicate, Value a, Value b);
  Value cast(Op op, Value value, Type *type, uint8_t flags = 0);
  /// Truncates, or extends by `extension`.
  Value resize(Value value, Type *type, Op extension = Op::ZExt);
  Value select(Value condition, Value ifTrue, Value ifFalse);
  /// A value that is not poison, and is `value` if that is not.
  Value freeze(Value value) {
    return add({.op = Op::Freeze, .type = draft.typeOf(value), .location = location}, value);
  }
  Value negate(Value condition) { return binary(Op::Xor, condition, context().integer(draft.typeOf(condition), -1)); }
  Value offset(Value pointer, int64_t bytes, llvm::GEPNoWrapFlags flags = llvm::GEPNoWrapFlags::inBounds());
  /// A pointer with this address, whose base and index are values of the draft.
  Value pointerTo(const LinearAddress &address);
  Value load(Type *type, Value pointer, llvm::Align align, const Attachments *attachments = nullptr);
  void store(Value value, Value pointer, llvm::Align align, const Attachments *attachments = nullptr);
  Value slot(Type *type, llvm::Align align, Type *pointerType);
  Value intrinsic(llvm::Intrinsic::ID id, ArrayRef<Type *> overloads, ArrayRef<Value> given,
                  llvm::AttributeList attributes = {});
  /// A call of a function that does not throw.
  Value callFunction(llvm::Function &callee, ArrayRef<Value> given, llvm::AttributeList attributes = {});
  struct Aligned {
    Value pointer;
    llvm::Align align;
  };
  /// A `memcpy`, a `memmove`, or a `memset` with the byte as `from`.
  void transfer(llvm::Intrinsic::ID id, Aligned to, Aligned from, Value length);
  llvm::DILocation *location = nullptr;

  /// False after a jump, a branch or an end, until a label that was jumped to is entered.
  bool isReachable() const { return draft.current() != noIndex; }
  Label addLabel();
  void jump(Label target, ArrayRef<Value> passed = {});
  /// Ends with a gamma other than an invoke. Nothing is passed to the arms.
  void branch(Node gamma, ArrayRef<Value> given, ArrayRef<Label> givenArms);
  /// Ends with a return, a resume or `unreachable`.
  void end(Node node, ArrayRef<Value> operands = {});

  /// Where an exception goes. The label is passed the landing pad's value.
  struct Unwind {
    Node pad;
    SmallVector<Value, 2> clauses;
    Label target;
  };
  /// Adds a call, as an invoke if it may throw and there is an `unwind`. Goes on after its normal return.
  Value call(Node node, ArrayRef<Value> operands, const Unwind *unwind);

  /// Goes on at a label, if anything jumps there. `passed` gets a value for each argument of those jumps.
  bool enter(Label label, SmallVectorImpl<Value> &passed);
  /// The same for a label that will also be jumped to from code that follows it, until `closeLoop`.
  bool enterLoop(Label label, const LoopShape &shape, MemoryModel::InLoop writes, SmallVectorImpl<Value> &passed);
  /// The same for one of several labels that may all jump to each other, and that `above` dominates.
  void enterIrreducible(Label label, BlockId above, SmallVectorImpl<Value> &passed);
  void closeLoop(Label label);
  /// Whether a loop has left alone what was loaded on the assumption that it would.
  bool keptMemoryAsAssumed(Label label) { return memory.holdsRound(BlockId(label), labels[BlockId(label)].memory); }
  /// Drops all that was built since a loop was entered. The label returned has the loop's one way in.
  Label abandonLoop(Label label);

  /// Calls `visit` with each node of the draft that was not dropped with a loop.
  void forEachKeptNode(llvm::function_ref<void(Value)> visit) const;

  /// Sealing finds the values of a variable. Those of an eager one are passed along with each jump, so that the rules
  /// see them. Eager variables must be added first, before any label.
  Variable addVariable(Value initial, ArrayRef<Draft::Description> descriptions, bool isEager);
  Value read(Variable variable) { return isEager(variable) ? eager[uint32_t(variable)] : draft.read(variable); }
  void assign(Variable variable, Value value);
  bool isEager(Variable variable) const { return uint32_t(variable) < eager.size(); }
  /// By variable.
  ArrayRef<Value> eagerValues() const { return eager; }

  /// Whether the node being added is all that will use a value. That is a forecast, to judge what a rule gains.
  bool hasOneUse(Value value) const { return value.isNode() && draft[value].uses == 1; }

  /// Whether a block is on every path to here.
  bool hasRun(BlockId block) const { return block == draft.current() || dominators.contains(block, draft.current()); }

  bool dominates(BlockId above, BlockId block) const { return dominators.contains(above, block); }
  /// The same, counting also a block in arms whose selectors are known here.
  bool mustHaveRun(BlockId block);
  /// Whether a merge may have been reached by this edge, for all that is known here.
  bool mayHaveArrived(BlockId block, unsigned column);
  /// If a port is what a select would give, that select's operands.
  std::optional<std::array<Value, 3>> choiceOf(Value value) const;
  /// The block that passes a port's operand; nothing for a port of a loop.
  std::optional<BlockId> sourceOf(Value port, unsigned column) const;

  Facts facts{*this};
  MemoryModel memory{*this};

  /// How often something happened that another sweep may follow up, such as a gamma folding.
  unsigned followUps = 0;
  /// The number of nodes in the draft other than debug records, which must never change a decision.
  uint32_t codeSize() const { return draft.size() - recordCount; }
  Value readForRecord(Variable variable) {
    ++recordCount;
    return draft.readForRecord(variable);
  }

private:
  struct Arrival {
    EdgeId edge;
    uint32_t firstArgument;
  };
  struct LabelInfo {
    SmallVector<Arrival, 2> arrivals;
    SmallVector<MemoryModel::Version, 2> memory; ///< By arrival.
    uint32_t arity = 0;
    bool isEntered = false, isLoop = false;
  };

  class Ways;

  Value append(Node &node, ArrayRef<Value> operands);
  /// A node with this key that is certain to have run, or else the one that `make` adds.
  Value intern(const Node &node, ArrayRef<Value> key, llvm::function_ref<Value()> make);
  Value execute(Node &node, ArrayRef<Value> operands);
  Value addCall(Node node, ArrayRef<Value> operands, const Unwind *unwind);
  Value close(Node &node, ArrayRef<Value> operands);
  void arrive(EdgeId edge, ArrayRef<Value> passed);
  bool open(Label label);
  void gather(const LabelInfo &info, unsigned position, SmallVectorImpl<Value> &column) const;
  Value merge(ArrayRef<Value> column);
  Value addPort(ArrayRef<Value> column);
  Value mergeAddresses(ArrayRef<Value> column);
  void addLoopPorts(Label label, const LoopShape &shape, MemoryModel::InLoop writes, SmallVectorImpl<Value> &passed);

  Mode mode;
  uint32_t recordCount = 0;
  OperationTable operations;
  /// Stands for the versions of io, the frame and the heap. They have no readers, so one that was taken is never
  /// current again.
  uint32_t successors = 0;
  Tree dominators;
  SmallVector<LabelInfo, 8> labels{1};
  SmallVector<Value, 32> arguments;
  SmallVector<Value, 0> eager;
  struct DroppedLoop {
    EdgeId firstEdge, lastEdge;
    NodeRange nodes;
  };
  SmallVector<DroppedLoop, 0> abandoned;
  NodeMap<BlockId> blockOf;
  llvm::DenseMap<Value, std::array<Value, 3>> choices;
};

} // namespace weir
