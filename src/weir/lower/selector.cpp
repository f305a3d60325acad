#include "weir/lower/selector.h"

#include "weir/graph/value.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace weir {

using llvm::BasicBlock;
using llvm::PHINode;
/// For each entry, the positions in the header's phis of the edges that select it.
using Selections = llvm::MapVector<BasicBlock *, SmallVector<unsigned, 2>>;

/// Gives all phis of a block their edges in the order of one of them.
static void alignEdges(BasicBlock &block, const PHINode &model) {
  for (PHINode &phi : block.phis()) {
    if (llvm::equal(phi.blocks(), model.blocks()))
      continue;
    llvm::DenseMap<BasicBlock *, llvm::Value *> passed;
    for (auto [from, value] : llvm::zip(phi.blocks(), phi.incoming_values()))
      passed[from] = value;
    for (auto [edge, from] : llvm::enumerate(model.blocks())) {
      phi.setIncomingBlock(edge, from);
      phi.setIncomingValue(edge, passed[from]);
    }
  }
}

/// Copies a phi of the header into each entry, with the edges that select that entry.
static void distribute(PHINode &port, const Selections &selections, SmallVectorImpl<PHINode *> &copies) {
  for (const auto &[entry, edges] : selections) {
    copies.push_back(PHINode::Create(port.getType(), edges.size(), "", entry->begin()));
    for (unsigned edge : edges)
      copies.back()->addIncoming(port.getIncomingValue(edge), port.getIncomingBlock(edge));
  }
}

/// Gives an edge whose selection is not constant a switch of its own, whose edges then each select a constant.
static void switchEarly(PHINode &selector, unsigned edge, const llvm::SwitchInst &choice) {
  BasicBlock &header = *selector.getParent(), *from = selector.getIncomingBlock(edge);
  llvm::LLVMContext &context = header.getContext();
  BasicBlock *early = BasicBlock::Create(context, "", header.getParent(), &header);
  from->getTerminator()->replaceSuccessorWith(&header, early);
  SmallVector<llvm::Value *, 8> passed;
  for (PHINode &port : header.phis()) {
    passed.push_back(port.getIncomingValue(edge));
    port.removeIncomingValueIf([&](unsigned each) { return port.getIncomingBlock(each) == from; },
                               /*DeletePHIIfEmpty=*/false);
  }
  llvm::Value *selection = nullptr;
  auto addEdge = [&](llvm::Constant *value) {
    BasicBlock *stub = BasicBlock::Create(context, "", header.getParent(), &header);
    llvm::BranchInst::Create(&header, stub);
    for (auto [port, original] : llvm::zip(header.phis(), passed)) {
      port.addIncoming(&port == &selector ? value : original, stub);
      selection = &port == &selector ? original : selection;
    }
    return stub;
  };
  // Entries are numbered from zero, and the first is the default.
  BasicBlock *first = addEdge(llvm::Constant::getNullValue(selector.getType()));
  llvm::SwitchInst *own = llvm::SwitchInst::Create(selection, first, choice.getNumCases(), early);
  for (const auto &each : choice.cases())
    own->addCase(const_cast<llvm::ConstantInt *>(each.getCaseValue()),
                 addEdge(const_cast<llvm::ConstantInt *>(each.getCaseValue())));
}

static void replaceByCopies(PHINode &port, llvm::ArrayRef<PHINode *> copies, SmallVectorImpl<PHINode *> &merges) {
  llvm::SSAUpdater updater(&merges);
  updater.Initialize(port.getType(), "");
  for (PHINode *copy : copies)
    updater.AddAvailableValue(copy->getParent(), copy);
  for (llvm::Use &use : llvm::make_early_inc_range(port.uses()))
    updater.RewriteUseAfterInsertions(use);
  // A debug record gets no phi of its own: outside the entries it loses its value.
  SmallVector<llvm::DbgVariableRecord *, 4> records;
  llvm::findDbgUsers(&port, records);
  for (llvm::DbgVariableRecord *record : records) {
    const auto *own = llvm::find_if(copies, [&](PHINode *copy) { return copy->getParent() == record->getParent(); });
    if (own != copies.end() && !record->isDbgAssign())
      record->replaceVariableLocationOp(&port, *own);
  }
  port.replaceAllUsesWith(llvm::PoisonValue::get(port.getType()));
}

static void removeNeedlessPhis(llvm::ArrayRef<PHINode *> made) {
  SmallVector<llvm::WeakVH, 0> work(made.begin(), made.end());
  while (!work.empty()) {
    auto *phi = dyn_cast_if_present<PHINode>(static_cast<llvm::Value *>(work.pop_back_val()));
    if (!phi)
      continue;
    if (llvm::Value *only =
            phi->getNumIncomingValues() ? phi->hasConstantValue() : llvm::PoisonValue::get(phi->getType()))
      phi->replaceAllUsesWith(only);
    if (!phi->use_empty())
      continue;
    for (llvm::Value *operand : phi->incoming_values())
      if (isa<PHINode>(operand) && operand->hasOneUse())
        work.emplace_back(operand);
    phi->eraseFromParent();
  }
}

/// Whether a block only passes its edges on, and those can be led elsewhere.
static bool isFunnel(const BasicBlock &block) {
  auto jumpsByAddress = [](const BasicBlock *from) { return isa<llvm::IndirectBrInst>(from->getTerminator()); };
  return !block.isEntryBlock() && block.getSingleSuccessor() && isa<llvm::BranchInst>(block.getFirstNonPHIIt()) &&
         !block.hasAddressTaken() && llvm::none_of(llvm::predecessors(&block), jumpsByAddress);
}

void eraseEntrySelector(BasicBlock &header) {
  auto *choice = dyn_cast<llvm::SwitchInst>(header.getFirstNonPHIIt());
  auto *selector = choice ? dyn_cast<PHINode>(choice->getCondition()) : nullptr;
  if (!selector || selector->getParent() != &header)
    return;
  // The ways into the theta meet just before it. Only if something runs there must the selection be kept.
  auto isVariable = [](llvm::Value *value) { return !isa<llvm::ConstantInt>(value); };
  if (BasicBlock *funnel = selector->getIncomingBlock(0);
      isVariable(selector->getIncomingValue(0)) && isFunnel(*funnel))
    llvm::TryToSimplifyUncondBranchFromEmptyBlock(funnel);
  alignEdges(header, *selector);
  size_t variables = llvm::count_if(selector->incoming_values(), isVariable);
  if (variables > 1 ||
      (variables == 1 && choice->findCaseValue(llvm::ConstantInt::get(cast<llvm::IntegerType>(selector->getType()),
                                                                      0)) != choice->case_default()))
    return;
  if (variables == 1)
    switchEarly(*selector, llvm::find_if(selector->incoming_values(), isVariable) - selector->op_begin(), *choice);

  llvm::DenseMap<llvm::Value *, BasicBlock *> entryFor;
  for (const auto &each : choice->cases())
    entryFor[each.getCaseValue()] = each.getCaseSuccessor();
  Selections selections;
  for (BasicBlock *entry : llvm::successors(choice))
    selections[entry];
  for (unsigned edge = 0; edge < selector->getNumIncomingValues(); ++edge) {
    BasicBlock *entry = entryFor.lookup_or(selector->getIncomingValue(edge), choice->getDefaultDest());
    selections[entry].push_back(edge);
  }
  choice->dropDbgRecords();
  choice->eraseFromParent();
  // A block's edges to the header all select the same entry, as its phis have one value for each block.
  llvm::DenseMap<llvm::User *, BasicBlock *> redirected;
  for (const auto &[entry, edges] : selections)
    for (unsigned edge : edges)
      redirected[selector->getIncomingBlock(edge)->getTerminator()] = entry;
  for (llvm::Use &use : llvm::make_early_inc_range(header.uses()))
    use.set(redirected[use.getUser()]);

  // One port may pass its value to another, so all are copied before any is replaced.
  SmallVector<PHINode *, 16> copies, merges;
  for (PHINode &port : header.phis())
    distribute(port, selections, copies);
  header.dropAllReferences();
  for (auto [i, port] : llvm::enumerate(header.phis()))
    replaceByCopies(port, llvm::ArrayRef(copies).slice(i * selections.size(), selections.size()), merges);
  header.eraseFromParent();
  llvm::append_range(merges, copies);
  removeNeedlessPhis(merges);
}

} // namespace weir
