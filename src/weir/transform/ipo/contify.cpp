// Functions that are only ever tail-called from each other all continue where the first of them does
// (Fluet and Weeks, "Contification Using Dominators"). They become regions of that one, and each tail call
// a jump, from which sealing makes thetas. Self tail recursion is the case of one function.
//
// What a tail call would do to its callee's result is done to the result of the last: one variable accumulates the
// operands of an associative operation, and another keeps the result of the first call that ignores its callee's.
#include "weir/analysis/tail_calls.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/call.h"
#include "weir/transform/inline/policy.h"
#include "weir/transform/inline/relocate.h"
#include "weir/transform/passes.h"

#include <llvm/ADT/MapVector.h>

namespace weir {
namespace {

using llvm::Attribute;

constexpr size_t maxMembers = 32;

struct Site {
  TailCall tail;
  llvm::Function *callee;
};

struct Member {
  Symbol *lambda;
  SmallVector<Site, 2> tailCalls = {};
  std::optional<Label> label = {};
  Node firstCall = {};
};
using Members = llvm::MapVector<llvm::Function *, Member>;

/// What the activations that were replaced by jumps have yet to do to the result.
class PendingResult {
public:
  PendingResult(Builder &builder, const Members &members) : builder(builder) {
    Context &context = builder.context();
    Type *type = builder.draft.function().getReturnType();
    for (const auto &[function, member] : members)
      for (const auto &[tail, callee] : member.tailCalls) {
        if (!members.contains(callee))
          continue;
        if (tail.accumulation && !accumulation) {
          accumulation = tail.accumulation;
          accumulated = builder.draft.addVariable(context.constant(accumulation->identity(type)));
        }
        if (tail.use == TailCall::Use::Ignored && !isFixed) {
          isFixed = builder.draft.addVariable(context.boolean(false));
          fixed = builder.draft.addVariable(context.poison(type));
        }
      }
  }

  void accumulate(Value operand) { builder.draft.assign(accumulated, withAccumulated(operand)); }

  void fix(Value result) {
    builder.draft.assign(fixed, apply(result));
    builder.draft.assign(*isFixed, builder.context().boolean(true));
  }

  /// The first activation's result, given the current one's.
  Value apply(Value result) {
    result = accumulation ? withAccumulated(result) : result;
    if (!isFixed)
      return result;
    Value condition = builder.draft.read(*isFixed);
    return builder.select(condition, builder.draft.read(fixed), result);
  }

private:
  Value withAccumulated(Value value) {
    Value sofar = builder.draft.read(accumulated);
    Type *type = builder.draft.typeOf(value);
    if (accumulation->op == Op::Call)
      return builder.intrinsic(accumulation->intrinsic, type, {sofar, value});
    return builder.binary(accumulation->op, sofar, value, type->isFPOrFPVectorTy() ? flag::reorderable : 0);
  }

  Builder &builder;
  std::optional<Accumulation> accumulation;
  std::optional<Variable> isFixed;
  Variable accumulated = {}, fixed = {};
};

class Merger final : public Rewriter {
public:
  Merger(const Member &member, Builder &builder, Members &members, SmallVectorImpl<Member *> &work,
         PendingResult &pending)
      : Rewriter(*member.lambda->graph, builder), member(member), members(members), work(work), pending(pending) {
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
    if (source.is(id, Op::Return) && !source.operands(id).empty()) {
      builder.location = adapt(id).location;
      builder.end(adapt(id), pending.apply(map(source.operand(id, 0))));
    } else if (!relocator || relocator->keeps(source, id)) {
      Rewriter::visit(id);
    }
  }

  /// What the function would return after a tail call, if the callee's result left an accumulation as it is.
  Value resultAfter(const TailCall &tail) {
    llvm::SmallDenseMap<Value, Value, 8> copies;
    auto copyOf = [&](Value value) { return copies.contains(value) ? copies[value] : map(value); };
    if (tail.accumulation)
      copies[tail.call] = builder.context().constant(tail.accumulation->identity(source[tail.call].type));
    for (auto [id, passed, isAccumulation] : tail.steps) {
      Value copy;
      if (passed) {
        copy = copyOf(passed);
      } else if (!isAccumulation || tail.accumulation) {
        Node node = withoutClaims(builder.context(), adapt(id));
        node.flags &= !isAccumulation ? node.flags : node.type->isFPOrFPVectorTy() ? flag::reorderable : 0;
        copy = builder.add(node, SmallVector<Value, 4>(llvm::map_range(source.operands(id), copyOf)));
      }
      if (copy)
        copies[id] = copy;
    }
    return copyOf(tail.result);
  }

  Value addCall(Value site, const Node &call, ArrayRef<Value> operands, const Builder::Unwind *unwind) override {
    const Site *found = llvm::find_if(member.tailCalls, [&](const Site &each) { return each.tail.call == site; });
    if (found == member.tailCalls.end() || !members.contains(found->callee))
      return builder.call(call, operands, unwind);
    if (found->tail.use == TailCall::Use::Accumulated)
      pending.accumulate(resultAfter(found->tail));
    else if (found->tail.use == TailCall::Use::Ignored)
      pending.fix(resultAfter(found->tail));
    Member &callee = members.find(found->callee)->second;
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
  PendingResult &pending;
  std::optional<Relocator> relocator;
};

llvm::SmallDenseMap<llvm::Function *, uint32_t, 8> countTailUses(const Members &members) {
  llvm::SmallDenseMap<llvm::Function *, uint32_t, 8> uses;
  for (const auto &[function, member] : members)
    for (const Site &site : member.tailCalls)
      ++uses[site.callee];
  return uses;
}

/// Keeps `root`, and the internal functions that nothing but tail calls from the kept ones uses.
void keepContinuations(const InlinePolicy &inlining, Members &members, llvm::Function &root) {
  for (size_t before = 0; before != members.size();) {
    before = members.size();
    llvm::SmallDenseMap<llvm::Function *, uint32_t, 8> tailUses = countTailUses(members);
    members.remove_if([&](const auto &entry) {
      const llvm::Function &function = *entry.first;
      return &function != &root &&
             (!function.hasLocalLinkage() || tailUses.lookup(entry.first) != entry.second.lambda->uses ||
              function.getReturnType() != root.getReturnType() || function.hasPersonalityFn() || function.hasGC() ||
              function.hasFnAttribute(Attribute::NoInline) ||
              !inlining.suitsStack(root, frameBytesOf(*entry.second.lambda->graph)) ||
              function.getAttributes().getFnAttrs() != root.getAttributes().getFnAttrs());
    });
  }
}

/// The functions of a group that end in calls of the group, and whose frames the callees may take over.
Members findMembers(Workspace &workspace, const Group &group) {
  Members members;
  llvm::SmallPtrSet<const llvm::GlobalValue *, 4> functions;
  for (const Symbol *lambda : group.members)
    functions.insert(lambda->global);
  // One variable accumulates, so the first such operation rules out others.
  std::optional<Accumulation> accumulation;
  for (Symbol *lambda : group.members) {
    if (!lambda->isOptimizable() || lambda->global->isInterposable() ||
        llvm::none_of(lambda->references, [&](const Symbol *used) { return functions.contains(used->global); }))
      continue;
    const Graph &graph = *lambda->graph;
    if (!TailCalls::hasPlainFrame(graph) ||
        !llvm::all_of(graph.all(), [&](Value id) { return allows(graph, id, may::Inline); }))
      continue;
    Member member{lambda};
    TailCalls tails(graph, workspace.analyses);
    for (Value id : graph.all()) {
      llvm::Function *callee = graph.is(id, Op::Call) ? CallView(graph, id).callee() : nullptr;
      std::optional<TailCall> tail = functions.contains(callee) ? tails.trace(id) : std::nullopt;
      if (!tail || tails.needsSlots(id) || (accumulation && tail->accumulation && accumulation != tail->accumulation) ||
          callee->getReturnType() != graph.function().getReturnType())
        continue;
      accumulation = accumulation ? accumulation : tail->accumulation;
      member.tailCalls.push_back({*tail, callee});
    }
    if (!member.tailCalls.empty())
      members.insert({lambda->function(), member});
  }
  return members;
}

void merge(Workspace &workspace, Members &members, Symbol &root) {
  // Verbatim, since the jumps may form any loops.
  Builder builder(*root.graph, workspace.analyses, Builder::Mode::Verbatim);
  PendingResult pending(builder, members);
  SmallVector<Member *, 4> work{&members.find(root.function())->second};
  work[0]->label = builder.addLabel();
  builder.jump(*work[0]->label, SmallVector<Value, 8>(llvm::map_range(llvm::seq<unsigned>(root.function()->arg_size()),
                                                                      Draft::parameter)));
  for (size_t i = 0; i < work.size(); ++i) { // NOLINT(modernize-loop-convert): the list grows
    SmallVector<Value, 8> arguments;
    builder.enterLoop(*work[i]->label, {}, MemoryModel::InLoop::Written, arguments);
    Merger(*work[i], builder, members, work, pending).copy(arguments);
  }
  for (const Member *member : work)
    builder.closeLoop(*member->label);
  root.setGraph(builder.finish());
  workspace.program.updateReferences(root);
  for (Member *member : llvm::drop_begin(work))
    Program::remove(*member->lambda);
}

} // namespace

void passes::contify(Workspace &workspace, const Group &group) {
  Members all = findMembers(workspace, group);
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
    keepContinuations(*workspace.inlining, members, *function);
    bool loops = llvm::any_of(members, [&](const auto &entry) {
      return llvm::any_of(entry.second.tailCalls, [&](const auto &call) { return call.callee == function; });
    });
    if (!loops || !permit(*first.lambda->graph, "turned the tail recursion of {0} into a loop"))
      continue;
    merge(workspace, members, *first.lambda);
    first.tailCalls.clear();
  }
}

} // namespace weir
