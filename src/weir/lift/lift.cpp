// Copies a function's blocks into a draft, one for one. Sealing finds the gammas and thetas.
#include "weir/lift/lift.h"

#include "weir/graph/describe.h"
#include "weir/graph/draft.h"
#include "weir/graph/effects.h"
#include "weir/graph/journal.h"
#include "weir/lift/instruction.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weir {
namespace {

/// SSA can be as large as slots times blocks. Past this, `promote` decides slot by slot.
constexpr uint64_t maxSlotsTimesBlocks = 1 << 16;
/// So few slots keep it linear.
constexpr size_t fewSlots = 8;

bool isPlain(const llvm::AllocaInst &slot) {
  Type *type = slot.getAllocatedType();
  if (!slot.isStaticAlloca() || slot.isArrayAllocation() || slot.isSwiftError() || !type->isSingleValueType())
    return false;
  return llvm::all_of(slot.users(), [&](const llvm::User *user) {
    if (const auto *load = dyn_cast<llvm::LoadInst>(user))
      return load->isSimple() && load->getType() == type;
    if (const auto *store = dyn_cast<llvm::StoreInst>(user))
      return store->isSimple() && store->getValueOperand() != &slot && store->getValueOperand()->getType() == type;
    return isa<llvm::LifetimeIntrinsic>(user);
  });
}

/// Such a marker must name its alloca, which a port may come to stand for. Without any, the alloca just lives longer.
bool marksDynamicAlloca(const llvm::Instruction &instruction) {
  const auto *marker = dyn_cast<llvm::LifetimeIntrinsic>(&instruction);
  const auto *alloca = marker ? dyn_cast<llvm::AllocaInst>(marker->getArgOperand(0)) : nullptr;
  return alloca != nullptr && !alloca->isStaticAlloca();
}

class Lifter {
public:
  Lifter(Context &context, llvm::Function &function, uint32_t size)
      : context(context), function(function), draft(context, function, size + size / 2), values(size),
        blocks(function.getMaxBlockNumber()) {}

  Graph run(bool simplifies) {
    for (llvm::Argument &argument : function.args())
      values[&argument] = Draft::parameter(argument.getArgNo());
    if (simplifies)
      findPlainSlots();
    llvm::ReversePostOrderTraversal<llvm::Function *> order(&function);
    for (llvm::BasicBlock *block : order) {
      infoOf(block).id = block->isEntryBlock() ? 0 : draft.addBlock();
      if (auto *jump = dyn_cast<llvm::IndirectBrInst>(block->getTerminator())) {
        computedGotos.push_back(block);
        gotoTargets.insert_range(llvm::successors(jump));
      }
    }
    // The gamma names its blocks, and only those with an address outlast the body.
    for (llvm::BasicBlock *target : gotoTargets)
      llvm::BlockAddress::get(target);
    for (llvm::BasicBlock *block : order)
      liftBlock(*block);
    if (!computedGotos.empty())
      liftDispatch();
    for (llvm::BasicBlock *block : order)
      fillPorts(*block);
    for (auto [node, position, value] : forwardUses)
      if (Value lifted = values.lookup(value))
        draft.editOperands(node)[position] = lifted;
    return draft.seal(simplifies ? Draft::DeadNodes::Remove : Draft::DeadNodes::Keep);
  }

private:
  struct Incoming {
    llvm::BasicBlock *from; ///< Null for the dispatch block.
    Value pad;
  };
  struct BlockInfo {
    BlockId id = noIndex;
    bool isLifted = false;
    SmallVector<Incoming, 2> incoming = {};
    llvm::Value *passed = nullptr; ///< What it passes to the phi being filled.
  };

  BlockInfo &infoOf(const llvm::BasicBlock *block) { return blocks[block->getNumber()]; }

  void findPlainSlots() {
    SmallVector<llvm::AllocaInst *, 16> plain;
    for (llvm::Instruction &instruction : function.getEntryBlock())
      if (auto *slot = dyn_cast<llvm::AllocaInst>(&instruction); slot && isPlain(*slot))
        plain.push_back(slot);
    if (plain.size() > fewSlots &&
        exceeds(draft, plain.size() * uint64_t(blocks.size()), maxSlotsTimesBlocks, "slots times blocks"))
      return;
    for (llvm::AllocaInst *slot : plain) {
      if (!permit({context, *slot}, "promoted {0} to a value"))
        continue;
      SmallVector<Draft::Description, 1> descriptions;
      for (llvm::DbgVariableRecord *declaration : llvm::findDVRDeclares(slot)) {
        SmallVector<llvm::Value *, 1> address;
        describePiece(context, nodeFor(context, *declaration, address), 0, slot->getAllocatedType(), descriptions);
      }
      variables[slot] = draft.addVariable(context.undef(slot->getAllocatedType()), descriptions);
    }
  }

  /// An instruction that has no node yet stands as poison until the end; one that cannot run stays so.
  Value valueOf(llvm::Value *value, Value user, unsigned position) {
    if (!isa<llvm::Instruction, llvm::Argument>(value))
      return context.constant(value);
    if (Value lifted = values.lookup(value))
      return lifted;
    forwardUses.push_back({user, position, value});
    return context.poison(value->getType());
  }

  /// Lifts operands for the node that is appended next.
  template <typename Range> void addOperands(SmallVectorImpl<Value> &operands, const Range &range) {
    for (llvm::Value *value : range)
      if (!isa<llvm::BasicBlock>(value))
        operands.push_back(valueOf(value, Value::node(draft.size()), operands.size()));
  }

  void liftBlock(llvm::BasicBlock &block) {
    BlockId id = infoOf(&block).id;
    infoOf(&block).isLifted = true;
    auto instruction = block.begin();
    for (; isa<llvm::PHINode, llvm::LandingPadInst>(*instruction); ++instruction) {
      Value port = values[&*instruction] = draft.addPort(id, instruction->getType());
      if (isa<llvm::PHINode>(*instruction))
        draft.edit(port) = nodeFor(context, *instruction);
    }
    if (id != 0)
      draft.open(id);
    if (block.hasAddressTaken() && !gotoTargets.contains(&block))
      draft.append({.op = Op::Landmark, .effects = effect::Unknown, .payload = &block});
    for (; instruction != block.end(); ++instruction) {
      for (const llvm::DbgRecord &record : instruction->getDbgRecordRange())
        liftRecord(record);
      if (!liftVariableAccess(*instruction) && !marksDynamicAlloca(*instruction))
        liftInstruction(*instruction);
    }
  }

  void liftRecord(const llvm::DbgRecord &record) {
    if (const auto *variable = dyn_cast<llvm::DbgVariableRecord>(&record))
      if (variable->isDbgDeclare() && variables.contains(variable->getAddress()))
        return;
    SmallVector<llvm::Value *, 2> originals;
    Node node = nodeFor(context, record, originals);
    for (llvm::Value *&value : originals)
      if (!value)
        value = llvm::PoisonValue::get(llvm::PointerType::getUnqual(context.llvm()));
    SmallVector<Value, 2> operands;
    addOperands(operands, originals);
    draft.append(node, operands);
  }

  bool liftVariableAccess(llvm::Instruction &instruction) {
    auto *marker = dyn_cast<llvm::LifetimeIntrinsic>(&instruction);
    const llvm::Value *slot = marker                               ? marker->getArgOperand(0)
                              : isa<llvm::AllocaInst>(instruction) ? &instruction
                                                                   : llvm::getLoadStorePointerOperand(&instruction);
    auto found = isa_and_present<llvm::AllocaInst>(slot) ? variables.find(slot) : variables.end();
    if (found == variables.end())
      return false;
    Variable variable = found->second;
    if (isa<llvm::LoadInst>(instruction))
      values[&instruction] = draft.read(variable);
    else if (isa<llvm::StoreInst>(instruction))
      draft.assign(variable, valueOf(instruction.getOperand(0), Value::node(draft.size()), 0));
    else if (marker && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
      draft.assign(variable, draft.variables[uint32_t(variable)].initial);
    return true;
  }

  void liftInstruction(llvm::Instruction &instruction) {
    if (isa<llvm::IndirectBrInst>(instruction)) {
      dispatch = dispatch == noIndex ? draft.addBlock() : dispatch;
      draft.jump(dispatch);
      return;
    }
    Node node = nodeFor(context, instruction);
    SmallVector<Value, 8> operands;
    addOperands(operands, instruction.operand_values());
    node.effects = effectsOf(draft, node, operands);
    Value id = instruction.isTerminator() ? draft.close(node, operands) : draft.append(node, operands);
    if (node.op == Op::Invoke)
      return liftInvokeEdges(cast<llvm::InvokeInst>(instruction), id);
    if (node.hasValue())
      values[&instruction] = id;
    if (instruction.isTerminator())
      for (llvm::BasicBlock *successor : llvm::successors(&instruction))
        addEdge(instruction.getParent(), successor);
  }

  void liftInvokeEdges(llvm::InvokeInst &invoke, Value id) {
    Value outcome;
    if (!invoke.getType()->isVoidTy())
      values[&invoke] = outcome = draft.append({.op = Op::Outcome, .type = invoke.getType()}, id);
    addEdge(invoke.getParent(), invoke.getNormalDest(), outcome);

    Node pad = nodeFor(context, *invoke.getLandingPadInst());
    pad.effects = effect::Io;
    SmallVector<Value, 4> operands{id};
    addOperands(operands, invoke.getLandingPadInst()->operand_values());
    addEdge(invoke.getParent(), invoke.getUnwindDest(), draft.append(pad, operands));
  }

  void addEdge(llvm::BasicBlock *from, llvm::BasicBlock *to, Value output = {}) {
    BlockInfo &target = infoOf(to);
    draft.addEdge(from ? infoOf(from).id : dispatch, target.id, output);
    target.incoming.push_back({from, output});
    if (from && target.isLifted)
      if (llvm::MDNode *loop = from->getTerminator()->getMetadata(llvm::LLVMContext::MD_loop))
        draft.blocks[target.id].loop.id = loop;
  }

  /// All computed gotos share one gamma, so that each address belongs to one arm.
  void liftDispatch() {
    llvm::Instruction *first = computedGotos[0]->getTerminator();
    Value address = dispatchPort(first->getOperand(0)->getType(),
                                 [](llvm::BasicBlock *from) { return from->getTerminator()->getOperand(0); });
    Node gamma = nodeFor(context, *first);
    gamma.effects = effect::Unknown;
    gamma.payload = context.keep(context.keepAll(gotoTargets.getArrayRef()));
    if (computedGotos.size() > 1 || gotoTargets.size() != first->getNumSuccessors())
      gamma.attachments = nullptr;
    draft.open(dispatch);
    if (gotoTargets.empty()) {
      draft.close({.op = Op::Unreachable, .effects = effect::Unknown});
      return;
    }
    draft.close(gamma, address);
    for (llvm::BasicBlock *target : gotoTargets)
      addEdge(nullptr, target);
  }

  Value dispatchPort(Type *type, llvm::function_ref<llvm::Value *(llvm::BasicBlock *)> passedFrom) {
    SmallVector<Value, 4> operands;
    addOperands(operands, llvm::map_range(computedGotos, passedFrom));
    return draft.addPort(dispatch, type, operands);
  }

  void fillPorts(llvm::BasicBlock &block) {
    ArrayRef<Incoming> incoming = infoOf(&block).incoming;
    SmallVector<Value, 8> operands;
    for (llvm::PHINode &phi : block.phis()) {
      for (auto [from, value] : llvm::zip(phi.blocks(), phi.incoming_values()))
        infoOf(from).passed = value;
      auto passedByGoto = [&](llvm::BasicBlock *from) {
        return phi.getBasicBlockIndex(from) < 0 ? llvm::PoisonValue::get(phi.getType()) : infoOf(from).passed;
      };
      Value port = values[&phi];
      operands.clear();
      for (const Incoming &edge : incoming)
        operands.push_back(edge.from ? valueOf(infoOf(edge.from).passed, port, operands.size())
                                     : dispatchPort(phi.getType(), passedByGoto));
      draft.setOperands(port, operands);
    }
    if (llvm::LandingPadInst *pad = block.getLandingPadInst()) {
      operands.clear();
      for (const Incoming &edge : incoming)
        operands.push_back(edge.pad);
      draft.setOperands(values[pad], operands);
    }
  }

  struct ForwardUse {
    Value node;
    unsigned position;
    llvm::Value *value;
  };

  Context &context;
  llvm::Function &function;
  Draft draft;
  llvm::DenseMap<const llvm::Value *, Value> values;
  llvm::SmallDenseMap<const llvm::Value *, Variable, 16> variables;
  SmallVector<BlockInfo, 8> blocks;
  SmallVector<ForwardUse, 4> forwardUses;
  SmallVector<llvm::BasicBlock *, 1> computedGotos;
  llvm::SetVector<llvm::BasicBlock *> gotoTargets;
  BlockId dispatch = noIndex;
};

void liftLambda(Context &context, Symbol &lambda, LiftOptions options) {
  llvm::Function &function = *lambda.function();
  uint32_t size = 0;
  if (function.isPresplitCoroutine())
    lambda.skipReason = "unsplit coroutine";
  for (const llvm::BasicBlock &block : function)
    for (const llvm::Instruction &instruction : block) {
      lambda.skipReason = lambda.skipReason ? lambda.skipReason : obstacleIn(instruction);
      if (lambda.skipReason)
        return;
      ++size;
    }
  lambda.keepsBody = true;
  bool simplifies = options.simplifies && !function.hasOptNone() && permitQuietly({context, function}, "began on {0}");
  lambda.graph = Lifter(context, function, size).run(simplifies);
  if (!function.hasOptNone())
    lambda.freeBody();
}

} // namespace

void lift(Program &program, LiftOptions options) {
  for (Symbol &symbol : program.symbols) {
    if (symbol.function() && !symbol.global->isDeclaration())
      liftLambda(program.context, symbol, options);
    program.updateReferences(symbol);
  }
}

} // namespace weir
