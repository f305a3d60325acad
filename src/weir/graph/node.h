// A node, and the table of nodes that a draft and a finished graph have in common.
#pragma once

#include "weir/graph/context.h"
#include "weir/graph/ops.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace weir {

using Predicate = llvm::CmpInst::Predicate;

/// What a theta carries.
struct LoopShape {
  llvm::MDNode *id = nullptr; ///< `!llvm.loop`
  bool isIrreducible = false; ///< Its first port selects the entry; lowering erases the selector.

  /// What the id says besides where the loop is in the source.
  SmallVector<llvm::MDNode *, 2> options() const;
};

/// One operation. Its identity is `op`, `type`, `detail`, `payload` and the operands;
/// flags, attachments and the location are intersected when two nodes merge.
///
///   op                          detail             payload
///   Load, Store                 log2 alignment
///   Slot, Alloca                log2 alignment     allocated type (operand: the count)
///   Gep                                            source element type
///   ICmp, FCmp                  predicate
///   ExtractValue, InsertValue   index
///   Call, Invoke, CallBr        tail call kind     CallShape
///   Switch                                         Cases
///   IndirectBr                                     the address-taken block of each arm
///   Theta                                          LoopShape
///   Exit                        column in its target's ports
///   Port                        in a draft, its block
///   Parameter                   position
///   LandingPad                  is a clean-up      (operands: the invoke, then the clauses)
///   Assign, Read                variable
///   Generic, Landmark, Debug                       prototype, block, DebugRecord
struct Node {
  Op op;
  uint8_t flags = 0;
  Effects effects = 0;
  /// How many operands name it, up to `manyUses`. In a draft, that of the node which it was copied from, or 0 if
  /// unknown.
  uint8_t uses = 0;
  uint32_t detail = 0;
  uint32_t firstOperand = 0, operandCount = 0;
  Type *type = nullptr; ///< Null or void if the node has no value.
  const void *payload = nullptr;
  llvm::DILocation *location = nullptr;
  const Attachments *attachments = nullptr;

  static constexpr uint8_t manyUses = 255;
  void addUse() { uses += uses < manyUses ? 1 : 0; }

  llvm::Align align() const { return llvm::Align(uint64_t(1) << detail); }
  Predicate predicate() const { return Predicate(detail); }
  llvm::CallInst::TailCallKind tailKind() const { return llvm::CallInst::TailCallKind(detail); }
  bool isMustTail() const { return op == Op::Call && tailKind() == llvm::CallInst::TCK_MustTail; }
  bool hasValue() const { return type != nullptr && !type->isVoidTy(); }
  llvm::MDNode *metadata(unsigned kind) const { return lookUp(attachments, kind); }

  Type *elementType() const { return mutablePayload<Type>(); }
  llvm::Instruction *prototype() const { return mutablePayload<llvm::Instruction>(); }
  llvm::BasicBlock *landmark() const { return mutablePayload<llvm::BasicBlock>(); }
  const CallShape &call() const { return *static_cast<const CallShape *>(payload); }
  ArrayRef<Cases::Case> cases() const { return static_cast<const Cases *>(payload)->list; }
  const LoopShape &loop() const { return *static_cast<const LoopShape *>(payload); }
  const DebugRecord &record() const { return *static_cast<const DebugRecord *>(payload); }
  ArrayRef<llvm::BasicBlock *> addresses() const { return *static_cast<const ArrayRef<llvm::BasicBlock *> *>(payload); }

  /// The arm of an `if` or `switch` that a selector picks.
  uint32_t armFor(const APInt &selector) const {
    if (op == Op::If)
      return selector.isZero() ? 1 : 0;
    for (auto [value, arm] : cases())
      if (value->getValue() == selector)
        return arm;
    return 0;
  }

private:
  // LLVM's interfaces take these objects as mutable, though they are shared.
  template <typename T> T *mutablePayload() const { return static_cast<T *>(const_cast<void *>(payload)); }
};

/// A pointer as an object's base plus bytes.
struct Address {
  Value base;
  int64_t offset = 0;
  bool isExact = true; ///< If false, an unknown amount is added to `offset`.
};

class NodeTable {
public:
  NodeTable(Context &context, llvm::Function &function) : shared(&context), owner(&function) {}

  Context &context() const { return *shared; }
  const llvm::DataLayout &layout() const { return shared->layout; }
  /// The function whose signature and attributes the nodes belong to.
  llvm::Function &function() const { return *owner; }

  uint32_t size() const { return nodes.size(); }
  NodeRange all() const { return {Value::node(0), Value::node(size())}; }
  const Node &operator[](Value node) const { return nodes[node.index()]; }
  ArrayRef<Value> operands(Value node) const {
    return {operandPool.data() + (*this)[node].firstOperand, (*this)[node].operandCount};
  }
  Value operand(Value node, unsigned i) const { return operandPool[(*this)[node].firstOperand + i]; }

  bool is(Value value, Op op) const { return value.isNode() && (*this)[value].op == op; }
  Type *typeOf(Value value) const { return value.isNode() ? (*this)[value].type : context()[value].type; }
  /// The value of a scalar integer constant, or null.
  const APInt *integer(Value value) const { return value.isConstant() ? context()[value].integer : nullptr; }
  /// The LLVM constant of class `T` that a value is, or null.
  template <typename T = llvm::Constant> T *constant(Value value) const {
    return value.isConstant() ? dyn_cast<T>(context()[value].value) : nullptr;
  }
  bool isZero(Value value) const {
    const llvm::Constant *known = constant(value);
    return known != nullptr && known->isNullValue();
  }

  /// Looks through at most `maxDepth` steps, so that a query is constant-time on long chains.
  Address addressOf(Value pointer, unsigned maxDepth = 12) const;
  /// The bytes in a slot, or in a global whose definition cannot be replaced by a smaller one.
  std::optional<uint64_t> sizeOfObject(Value base) const;
  /// The bytes that a load or store of the type touches; none for scalable vectors.
  std::optional<uint64_t> storeSize(Type *type) const;

protected:
  Value push(const Node &node, ArrayRef<Value> operands) {
    Value id = Value::node(size());
    Node &added = nodes.emplace_back(node);
    added.firstOperand = operandPool.size();
    added.operandCount = operands.size();
    // There are too few for a call of `memcpy` to pay.
    for (Value operand : operands)
      operandPool.push_back(operand);
    return id;
  }

  std::vector<Node> nodes;
  std::vector<Value> operandPool;

private:
  Context *shared;
  llvm::Function *owner;
};

} // namespace weir
