// Functions that are only ever tail-called from each other all continue where the first of them does
// (Fluet and Weeks, "Contification Using Dominators"). They become regions of that one, and each tail call
// a jump, from which sealing makes thetas. Self tail recursion is the case of one function.
#include "weir/analysis/pointers.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/transform/builder/rewriter.h"
#include "weir/transform/inline/relocate.h"
#include "weir/transform/passes.h"

#include <llvm/ADT/MapVector.h>

namespace weir {
namespace {

using llvm::Attribute;

constexpr size_t maxMembers = 32;
constexpr unsigned maxLabelsToReturn = 16, maxLivenessRounds = 4;

bool isTailCall(const Graph &graph, Value call) {
  // Clang leaves a scope through a selector that says where to go on.
  llvm::SmallDenseMap<Value, Value, 8> passed;
  auto resolve = [&](Value value) { return passed.lookup_or(value, value); };
  Value node = call.next();
  for (unsigned step = 0; step < maxLabelsToReturn; ++step) {
    while (graph.is(node, Op::Debug) || graph.is(node, Op::FrameJoin) ||
           (graph.is(node, Op::Call) && CallView(graph, node).isLifetimeMarker()))
      node = node.next();
    Value label;
    if (graph.is(node, Op::Exit) && !graph.is(graph.targetOf(node), Op::Theta)) {
      label = graph.targetOf(node);
      for (Value port : graph.outputs(label))
        passed.insert({port, resolve(graph.passed(node, port))});
    } else if (const APInt *selector =
                   graph.is(node, Op::Switch) ? graph.integer(resolve(graph.operand(node, 0))) : nullptr) {
      label = graph.arms(node)[graph[node].armFor(*selector)];
    } else {
      return graph.is(node, Op::Return) && (graph.operands(node).empty() || resolve(graph.operand(node, 0)) == call);
    }
    node = graph.outputs(label).last;
  }
  return false;
}

/// Whether the next activation may take over this one's frame.
bool canShareFrame(const Graph &graph) {
  const llvm::Function &function = graph.function();
  if (function.isVarArg() || function.size() > 1 || function.getFnAttribute("disable-tail-calls").getValueAsBool() ||
      llvm::any_of(function.args(), [](const llvm::Argument &each) {
        return each.hasPassPointeeByValueCopyAttr() || each.hasSwiftErrorAttr();
      }))
    return false;
  return llvm::none_of(graph.all(), [&](Value id) {
    Op op = graph[id].op;
    return (graph[id].effects & effect::Frame) && !has(op, trait::Label) && op != Op::Slot && op != Op::FrameSplit &&
           op != Op::FrameJoin;
  });
}

/// Where the next activation might still reach one of this one's slots, and so must not reuse them.
class SharedSlots {
public:
  explicit SharedSlots(const Graph &graph) : graph(graph), aliveAt(graph.size(), 0) {
    PointerUses uses(graph);
    uint64_t marked = 0;
    for (Value id : graph.all()) {
      if (graph.is(id, Op::Slot) && uses[id].isCaptured())
        shared |= bitOf(id);
      if (!graph.is(id, Op::Call))
        continue;
      if (CallView call(graph, id); call.intrinsic() == llvm::Intrinsic::lifetime_start)
        marked |= bitOf(graph.operand(id, 0));
      else if (call.callee() && !call.callee()->isDeclaration())
        for (Value operand : graph.operands(id))
          shared |= bitOf(uses.rootOf(operand));
    }
    aliveAt[Graph::entry] = ~marked | manyBit;
    for (unsigned round = 0; shared != 0 && propagate(); ++round)
      if (round == maxLivenessRounds) {
        aliveAt = NodeMap<uint64_t>(graph.size(), ~uint64_t(0));
        break;
      }
  }

  bool areAliveAt(Value call) const { return (aliveAt[call] & shared) != 0; }

private:
  /// All later slots share this bit, which is never cleared.
  static constexpr uint64_t manyBit = uint64_t(1) << 63;

  uint64_t bitOf(Value slot) const {
    return graph.is(slot, Op::Slot) ? uint64_t(1) << std::min(slot.index() - graph.slots().first.index(), 63U) : 0;
  }

  /// Returns whether a loop has brought news to its start.
  bool propagate() {
    bool changed = false;
    uint64_t alive = 0;
    for (Value id : graph.all()) {
      Op op = graph[id].op;
      alive = aliveAt[id] = has(op, trait::Label) ? aliveAt[id] | (op == Op::Theta ? alive : 0) : alive;
      if (op == Op::Call && CallView(graph, id).isLifetimeMarker())
        alive = CallView(graph, id).intrinsic() == llvm::Intrinsic::lifetime_start
                    ? alive | bitOf(graph.operand(id, 0))
                    : (alive & ~bitOf(graph.operand(id, 0))) | manyBit;
      if (op == Op::Exit || has(op, trait::Gamma))
        for (Value next : graph.successors(id)) {
          changed |= next < id && (alive & ~aliveAt[next]) != 0;
          aliveAt[next] |= alive;
        }
    }
    return changed;
  }

  const Graph &graph;
  uint64_t shared = 0;
  NodeMap<uint64_t> aliveAt;
};

struct Member {
  Symbol *lambda;
  SmallVector<std::pair<Value, llvm::Function *>, 4> tailCalls = {};
  std::optional<Label> label = {};
  Node firstCall = {};
};
using Members = llvm::MapVector<llvm::Function *, Member>;

class Merger final : public Rewriter {
public:
  Merger(const Member &member, Builder &builder, Members &members, SmallVectorImpl<Member *> &work)
      : Rewriter(*member.lambda->graph, builder), member(member), members(members), work(work) {
    if (&source.function() != &builder.draft.function())
      relocator.emplace(builder.draft, member.firstCall, source.function());
  }

private:
  Node adapt(Value id) override {
    Node node = source[id];
    if (relocator)
      relocator->relocate(node);
    // Alias scopes speak of one activation.
    node.attachments = builder.context().filter(node.attachments, [](unsigned kind) { return !isAliasScope(kind); });
    return node;
  }

  void visit(Value id) override {
    if (!relocator || relocator->keeps(source, id))
      Rewriter::visit(id);
  }

  Value addCall(Value site, const Node &call, ArrayRef<Value> operands, const Builder::Unwind *unwind) override {
    const auto *tail = llvm::find_if(member.tailCalls, [&](const auto &each) { return each.first == site; });
    if (tail == member.tailCalls.end() || !members.contains(tail->second))
      return builder.call(call, operands, unwind);
    Member &callee = members.find(tail->second)->second;
    if (!callee.label) {
      callee.label = builder.addLabel();
      callee.firstCall = call;
      work.push_back(&callee);
    }
    builder.location = call.location;
    builder.jump(*callee.label, operands.drop_back());
    return {};
  }

  const Member &member;
  Members &members;
  SmallVectorImpl<Member *> &work;
  std::optional<Relocator> relocator;
};

llvm::SmallDenseMap<llvm::Function *, uint32_t, 8> countTailUses(const Members &members) {
  llvm::SmallDenseMap<llvm::Function *, uint32_t, 8> uses;
  for (const auto &[function, member] : members)
    for (auto [site, callee] : member.tailCalls)
      ++uses[callee];
  return uses;
}

/// Keeps `root`, and the internal functions that nothing but tail calls from the kept ones uses.
void keepContinuations(Members &members, llvm::Function &root) {
  for (size_t before = 0; before != members.size();) {
    before = members.size();
    llvm::SmallDenseMap<llvm::Function *, uint32_t, 8> tailUses = countTailUses(members);
    members.remove_if([&](const auto &entry) {
      const llvm::Function &function = *entry.first;
      return &function != &root &&
             (!function.hasLocalLinkage() || tailUses.lookup(entry.first) != entry.second.lambda->uses ||
              function.getReturnType() != root.getReturnType() || function.hasPersonalityFn() || function.hasGC() ||
              function.hasFnAttribute(Attribute::NoInline) ||
              function.getAttributes().getFnAttrs() != root.getAttributes().getFnAttrs());
    });
  }
}

void merge(Workspace &workspace, Members &members, Symbol &root) {
  // Verbatim, since the jumps may form any loops.
  Builder builder(*root.graph, workspace.analyses, Builder::Mode::Verbatim);
  SmallVector<Member *, 4> work{&members.find(root.function())->second};
  work[0]->label = builder.addLabel();
  builder.jump(*work[0]->label, SmallVector<Value, 8>(llvm::map_range(llvm::seq<unsigned>(root.function()->arg_size()),
                                                                      Draft::parameter)));
  for (size_t i = 0; i < work.size(); ++i) { // NOLINT(modernize-loop-convert): the list grows
    SmallVector<Value, 8> arguments;
    builder.enterLoop(*work[i]->label, {}, /*writesMemory=*/true, arguments);
    Merger(*work[i], builder, members, work).copy(arguments);
  }
  for (const Member *member : work)
    builder.closeLoop(*member->label);
  root.setGraph(builder.finish());
  workspace.program.updateReferences(root);
  for (Member *member : llvm::drop_begin(work))
    Program::remove(*member->lambda);
}

} // namespace

void contify(Workspace &workspace, const Group &group) {
  if (!group.isRecursive)
    return;
  Members all;
  for (Symbol *lambda : group.members) {
    if (!lambda->isOptimizable() || lambda->global->isInterposable())
      continue;
    Member member{lambda};
    const Graph &graph = *lambda->graph;
    for (Value id : graph.all())
      if (graph.is(id, Op::Call) && graph[id].tailKind() != llvm::CallInst::TCK_NoTail)
        if (CallView call(graph, id);
            call.callee() && !call.callee()->isDeclaration() && !call.hasBundles() && isTailCall(graph, id))
          member.tailCalls.emplace_back(id, call.callee());
    if (member.tailCalls.empty() || !canShareFrame(graph))
      continue;
    SharedSlots slots(graph);
    llvm::erase_if(member.tailCalls, [&](const auto &call) { return slots.areAliveAt(call.first); });
    if (!member.tailCalls.empty())
      all.insert({lambda->function(), member});
  }
  // Those that are entered from outside come first: they take the others in.
  llvm::SmallDenseMap<llvm::Function *, uint32_t, 8> tailUses = countTailUses(all);
  SmallVector<llvm::Function *, 8> roots;
  for (bool isEntered : {true, false})
    for (const auto &[function, member] : all)
      if (isEntered == (!function->hasLocalLinkage() || tailUses.lookup(function) != member.lambda->uses))
        roots.push_back(function);
  for (llvm::Function *function : roots) {
    Member &first = all.find(function)->second;
    if (!first.lambda->graph)
      continue;
    Members members;
    members.insert({function, first});
    if (!exceeds(*first.lambda->graph, all.size(), maxMembers, "functions that tail-call each other"))
      for (auto &entry : all)
        if (entry.second.lambda->graph && !entry.second.tailCalls.empty())
          members.insert(entry);
    keepContinuations(members, *function);
    bool loops = llvm::any_of(members, [&](const auto &entry) {
      return llvm::any_of(entry.second.tailCalls, [&](const auto &call) { return call.second == function; });
    });
    if (!loops || !permit(*first.lambda->graph, "turned the tail recursion of {0} into a loop"))
      continue;
    merge(workspace, members, *first.lambda);
    first.tailCalls.clear();
  }
}

} // namespace weir
