// Does away with copies of whole slots.
//  - A slot that is done with once it is copied becomes its destination, if that is unused until then: another slot,
//    or the function's result. So a callee that fills a temporary fills the destination.
//  - A call that gets only a copy to read, gets the original.
#include "weir/analysis/loops.h"
#include "weir/analysis/memory.h"
#include "weir/analysis/pointer_use.h"
#include "weir/graph/call.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

using llvm::Attribute;

/// The nodes that touch an object, in order.
struct Users {
  SmallVector<Value, 4> accesses, markers;
  bool isCompared = false, isTaken = false;
};

class CopyRemover {
public:
  CopyRemover(const Graph &graph, Analyses &analyses, Edit &edit)
      : graph(graph), memory(Memory::of(graph, analyses)), pointers(graph.analysis<PointerUses>()), edit(edit) {}

  void run(ArrayRef<Value> copies) {
    graph.forEachUse([&](Value user, unsigned position, Value operand) {
      if (Value root = pointers.rootOf(operand); root && !pointers[root].isCaptured())
        addUser(users[root], user, position);
    });
    for (Value id : memory.accessesIn(graph.all()))
      if (graph.is(id, Op::Return))
        returns.push_back(id);
    for (Value copy : copies)
      if (!joinEnds(copy))
        passOriginal(copy);
  }

private:
  void addUser(Users &own, Value user, unsigned position) const {
    using enum PointerUse::Kind;
    PointerUse::Kind kind = PointerUse(graph, user, position).kind;
    own.isCompared |= kind == Comparison;
    if (kind != Step && kind != Choice)
      (kind == Marker ? own.markers : own.accesses).push_back(user);
  }

  /// The alignment of an object that no one else can see until the function has returned; else nothing.
  llvm::MaybeAlign alignmentIfOwn(Value object, uint64_t bytes) const {
    if (graph.is(object, Op::Slot))
      return graph.sizeOfObject(object) >= bytes ? llvm::MaybeAlign(graph[object].align()) : std::nullopt;
    const llvm::Argument *result =
        graph.is(object, Op::Parameter) ? graph.function().getArg(graph[object].detail) : nullptr;
    if (!result || !result->hasStructRetAttr() || !result->hasNoAliasAttr() ||
        !(result->hasAttribute(Attribute::DeadOnUnwind) || graph.function().doesNotThrow()) ||
        graph.layout().getTypeStoreSize(result->getParamStructRetType()).getKnownMinValue() < bytes)
      return std::nullopt;
    return result->getParamAlign().valueOrOne();
  }

  /// Whether the source of a copy in a loop starts anew in each iteration, so that no older contents matter.
  bool startsEachIteration(const Users &from, Value copy, Value theta) const {
    return llvm::any_of(from.markers, [&](Value marker) {
      return CallView(graph, marker).intrinsic() == llvm::Intrinsic::lifetime_start && marker > theta &&
             marker < from.accesses.front() && graph.isInScope(marker, copy);
    });
  }

  bool joinEnds(Value copy) {
    Value to = graph.operand(copy, 0), from = graph.operand(copy, 1);
    uint64_t bytes = Access::ofTransfer(graph, copy, 0).bytes;
    auto target = users.find(to), origin = users.find(from);
    if (target == users.end() || origin == users.end() || to == from || !graph.is(from, Op::Slot) ||
        graph.sizeOfObject(from) != bytes || graph.typeOf(to) != graph.typeOf(from))
      return false;
    llvm::MaybeAlign align = alignmentIfOwn(to, bytes);
    bool isResult = graph.is(to, Op::Parameter);
    if (!align || (isResult && *align < graph[from].align()))
      return false;
    Users &later = target->second, &earlier = origin->second;
    if (later.isTaken || earlier.isTaken || later.isCompared || earlier.isCompared || later.accesses.front() != copy ||
        earlier.accesses.back() != copy)
      return false;
    // Nodes in order run in order, but for loops.
    Value theta = graph.analysis<Loops>().innermostAround(copy);
    auto follows = [&](Value user) { return user == copy || graph.isInScope(copy, user); };
    if (theta && (isResult || !startsEachIteration(earlier, copy, theta) || !llvm::all_of(later.accesses, follows) ||
                  !graph.region(theta).contains(later.accesses.back())))
      return false;
    // A caller may look at a result that the function has not written.
    if (isResult && !llvm::all_of(returns, follows))
      return false;
    if (!permit({graph, copy}, "removed {0}: its source now is its destination"))
      return false;
    later.isTaken = earlier.isTaken = true;
    edit.remove(copy);
    joinLifetimes(earlier, later, copy, isResult);
    if (!isResult && *align < graph[from].align()) {
      Node slot = graph[to];
      slot.detail = graph[from].detail;
      edit.change(to, slot);
    }
    // What was apart by its scope or by its type now is not.
    for (Value user : llvm::concat<Value>(earlier.accesses, later.accesses))
      if (Node node = graph[user]; node.attachments && user != copy) {
        node.attachments = graph.context().filter(
            node.attachments, [](unsigned kind) { return !isAliasScope(kind) && kind != llvm::LLVMContext::MD_tbaa; });
        edit.change(user, node);
      }
    edit.replace(from, to);
    return true;
  }

  /// The source's start and the destination's ends stay, if they are plainly around all else.
  void joinLifetimes(const Users &earlier, const Users &later, Value copy, bool isResult) {
    auto starts = [&](Value marker) { return CallView(graph, marker).intrinsic() == llvm::Intrinsic::lifetime_start; };
    bool isPlain =
        !isResult && llvm::count_if(earlier.markers, starts) == 1 && starts(earlier.markers.front()) &&
        llvm::none_of(later.markers, [&](Value marker) { return marker > copy && starts(marker); }) &&
        llvm::all_of(later.accesses, [&](Value user) { return graph.isInScope(earlier.markers.front(), user); });
    for (Value marker : earlier.markers)
      if (!isPlain || !starts(marker))
        edit.remove(marker);
    for (Value marker : later.markers)
      if (!isPlain || starts(marker) || marker < copy)
        edit.remove(marker);
  }

  void passOriginal(Value copy) {
    Value slot = graph.operand(copy, 0), original = graph.operand(copy, 1);
    auto found = users.find(slot);
    if (found == users.end() || !graph.is(slot, Op::Slot) || found->second.isTaken ||
        found->second.accesses.size() != 2 || graph.sizeOfObject(slot) != Access::ofTransfer(graph, copy, 0).bytes ||
        graph.typeOf(slot) != graph.typeOf(original))
      return;
    Value site = found->second.accesses[1];
    if (site == copy || !has(graph[site].op, trait::Calls) || graph.runOf(site) != graph.runOf(copy) ||
        graph[site].tailKind() != llvm::CallInst::TCK_None)
      return;
    CallView call(graph, site);
    unsigned position = llvm::find(call.arguments(), slot) - call.arguments().begin();
    if (position == call.arguments().size() || call.isIntrinsic())
      return;
    Access read = Access::ofTransfer(graph, copy, 1);
    bool isByValue = call.argumentHas(position, Attribute::ByVal);
    bool onlyReads =
        isByValue || (call.accessThrough(position) == llvm::ModRefInfo::Ref &&
                      (call.argumentHas(position, Attribute::NoAlias) || call.memory().onlyReadsMemory()) &&
                      !memory.aliases().mayWrite(site, read));
    llvm::Align needed = isByValue
                             ? graph[site].call().attributes.getParamAlignment(position).value_or(graph[slot].align())
                             : graph[slot].align();
    auto owner = users.find(pointers.rootOf(original) ? pointers.rootOf(original) : slot);
    if (!onlyReads || graph[copy].call().attributes.getParamAlignment(1).valueOrOne() < needed ||
        (owner != users.end() && owner->second.isTaken) || !memory.isUnwrittenBetween(copy, site, read) ||
        !permit({graph, copy}, "removed {0}: the call after it reads the original"))
      return;
    found->second.isTaken = true;
    if (owner != users.end())
      owner->second.isTaken = true;
    Node node = graph[site];
    node.attachments = graph.context().filter(node.attachments, [](unsigned kind) { return !isAliasScope(kind); });
    edit.change(site, node);
    edit.setOperand(site, position, original);
    edit.remove(copy);
  }

  const Graph &graph;
  const Memory &memory;
  const PointerUses &pointers;
  Edit &edit;
  llvm::DenseMap<Value, Users> users;
  SmallVector<Value, 2> returns;
};

} // namespace

Progress passes::copies(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (graph.slots().empty() || workspace.isChecked(graph.function()))
    return Progress::None;
  SmallVector<Value, 4> copies;
  for (Value id : graph.all())
    if (graph.is(id, Op::Call) && graph[id].operandCount == 5 && CallView(graph, id).isCopy() &&
        CallView(graph, id).isPlainTransfer() &&
        (graph.is(graph.operand(id, 0), Op::Slot) || graph.is(graph.operand(id, 1), Op::Slot)))
      copies.push_back(id);
  Edit edit(graph);
  if (!copies.empty())
    CopyRemover(graph, workspace.analyses, edit).run(copies);
  return apply(edit, lambda, Progress::Open);
}

} // namespace weir
