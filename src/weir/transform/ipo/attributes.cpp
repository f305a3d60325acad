// Infers what callers and LLVM's late passes may assume of a function. Calls within a recursion group
// are assumed harmless at first, and the group gets the union of what its members do.
#include "weir/analysis/heat.h"
#include "weir/analysis/pointers.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

using llvm::Attribute;
using llvm::MemoryEffects;
using llvm::ModRefInfo;

struct Behaviour {
  MemoryEffects memory = MemoryEffects::none();
  MemoryEffects passedWithinGroup = MemoryEffects::none(); ///< What the group's own calls make arguments of.
  bool mayThrow = false, mayFree = false, maySynchronize = false, mayHang = false, mayCallBack = false;
  bool loops = false;
};

class Inference {
public:
  Inference(const Graph &graph, const llvm::SmallPtrSetImpl<llvm::GlobalValue *> &group, Behaviour &behaviour)
      : graph(graph), pointers(graph.analysis<PointerUses>()), group(group), behaviour(behaviour) {
    for (Value node : graph.all())
      visit(node);
  }

  /// Adds what holds of this member alone.
  void describe(llvm::AttributeList &attributes) const {
    llvm::LLVMContext &context = graph.context().llvm();
    if (!returns)
      attributes = attributes.addFnAttribute(context, Attribute::NoReturn);
    for (Value parameter : graph.outputs(Graph::entry)) {
      const llvm::Argument &argument = *graph.function().getArg(graph[parameter].detail);
      if (!argument.getType()->isPointerTy() || pointers[parameter].isCaptured() || argument.hasInAllocaAttr() ||
          argument.hasPreallocatedAttr())
        continue;
      llvm::AttrBuilder learned(context);
      learned.addCapturesAttr(llvm::CaptureInfo::none());
      if (!llvm::isModSet(pointers[parameter].access) && !argument.onlyReadsMemory() &&
          !argument.hasAttribute(Attribute::WriteOnly) && !argument.hasAttribute(Attribute::Writable))
        learned.addAttribute(Attribute::ReadOnly);
      attributes = attributes.addParamAttributes(context, argument.getArgNo(), learned);
    }
  }

private:
  MemoryEffects effectsAt(Value pointer, ModRefInfo access) const {
    Value root = pointers.rootOf(pointer);
    if (graph.is(root, Op::Slot) || graph.is(root, Op::Parameter))
      return graph.is(root, Op::Slot) ? MemoryEffects::none() : MemoryEffects::argMemOnly(access);
    auto *global = graph.constant<llvm::GlobalVariable>(graph.addressOf(pointer).base);
    if (global && global->isConstant())
      return MemoryEffects::none();
    MemoryEffects effects = MemoryEffects::otherMemOnly(access) | MemoryEffects::errnoMemOnly(access);
    return global ? effects : effects | MemoryEffects::argMemOnly(access);
  }

  void visit(Value id) {
    const Node &node = graph[id];
    switch (node.op) {
    case Op::Load:
    case Op::Store:
      behaviour.memory |= effectsAt(graph.operands(id).back(), node.op == Op::Load ? ModRefInfo::Ref : ModRefInfo::Mod);
      break;
    case Op::Call:
    case Op::Invoke:
    case Op::CallBr:
      visitCall(id);
      break;
    case Op::Generic:
      if (node.effects & effect::Writes) {
        behaviour.memory = MemoryEffects::unknown();
        behaviour.maySynchronize = behaviour.mayHang = true;
      }
      break;
    case Op::Theta:
      behaviour.mayHang |= !mustProgress(graph.function(), node.loop());
      behaviour.loops = true;
      break;
    case Op::Resume:
      behaviour.mayThrow = true;
      break;
    case Op::Return:
      returns = true;
      break;
    default:
      break;
    }
  }

  void visitCall(Value id) {
    CallView call(graph, id);
    if (call.isLifetimeMarker())
      return;
    bool isInGroup = group.contains(call.callee()) && !call.hasBundles();
    MemoryEffects memory = isInGroup ? MemoryEffects::argMemOnly() : call.memory();
    for (auto [i, argument] : llvm::enumerate(call.arguments()))
      if (graph.typeOf(argument)->isPtrOrPtrVectorTy()) {
        MemoryEffects effects =
            effectsAt(argument, memory.getModRef(llvm::IRMemLocation::ArgMem) & call.accessThrough(i));
        (isInGroup && !call.argumentHas(i, Attribute::ByVal) ? behaviour.passedWithinGroup : behaviour.memory) |=
            effects;
      }
    if (isInGroup) {
      behaviour.mayHang = behaviour.mayCallBack = true;
      return;
    }
    // An argument that was captured earlier can also be reached as other memory.
    behaviour.memory |= memory.getWithoutLoc(llvm::IRMemLocation::ArgMem) |
                        MemoryEffects::argMemOnly(memory.getModRef(llvm::IRMemLocation::Other));
    bool isVolatile = call.isVolatileTransfer();
    if (isVolatile)
      behaviour.memory |= MemoryEffects::inaccessibleMemOnly();
    // A landing pad catches only what it lists: the search for a handler goes on past it.
    behaviour.mayThrow |= !call.has(Attribute::NoUnwind) && !(graph.is(id, Op::Invoke) && catchesAll(id));
    behaviour.mayFree |= !call.has(Attribute::NoFree) && !memory.onlyReadsMemory();
    behaviour.maySynchronize |= isVolatile || !(call.has(Attribute::NoSync) || call.isCopy() || call.isFill());
    behaviour.mayHang |= isVolatile || !call.has(Attribute::WillReturn);
    behaviour.mayCallBack |= !call.has(Attribute::NoRecurse) &&
                             !(call.has(Attribute::NoCallback) && (!call.callee() || call.callee()->isDeclaration()));
  }

  bool catchesAll(Value invoke) const {
    Value pad = graph.landingPadOf(invoke);
    return llvm::any_of(graph.operands(pad).drop_front(),
                        [&](Value clause) { return graph.constant<llvm::ConstantPointerNull>(clause); });
  }

  const Graph &graph;
  const PointerUses &pointers;
  const llvm::SmallPtrSetImpl<llvm::GlobalValue *> &group;
  Behaviour &behaviour;
  bool returns = false;
};

/// Another definition may be linked in place of one that is not exact, and do more.
bool isKnowable(const Symbol *lambda) {
  return lambda->isOptimizable() && lambda->global->hasExactDefinition() &&
         !lambda->function()->hasFnAttribute(Attribute::Naked);
}

/// Pointers that the members only pass to each other are not captured. That is assumed of all, and then taken back.
void inferCapturesInCycle(ArrayRef<Symbol *> members) {
  constexpr unsigned maxRounds = 4;
  struct Assumption {
    const Graph *graph;
    Value parameter;
    llvm::Argument *argument;
  };
  SmallVector<Assumption, 8> assumed;
  for (const Symbol *member : members)
    for (auto [parameter, argument] : llvm::zip(member->graph->outputs(Graph::entry), member->function()->args()))
      if (argument.getType()->isPointerTy() && !argument.hasAttribute(Attribute::Captures) &&
          !argument.hasPassPointeeByValueCopyAttr()) {
        argument.addAttr(Attribute::getWithCaptureInfo(argument.getContext(), llvm::CaptureInfo::none()));
        assumed.push_back({&*member->graph, parameter, &argument});
      }
  for (size_t round = 0, before = 0; before != assumed.size(); ++round) {
    before = assumed.size();
    // Not the graphs' own analyses, which would keep what is only assumed.
    llvm::DenseMap<const Graph *, PointerUses> uses;
    llvm::erase_if(assumed, [&](const Assumption &each) {
      bool fails =
          round == maxRounds || uses.try_emplace(each.graph, *each.graph).first->second[each.parameter].isCaptured();
      if (fails)
        each.argument->removeAttr(Attribute::Captures);
      return fails;
    });
  }
}

} // namespace

void passes::attributes(Workspace &workspace, const Group &group) {
  SmallVector<Symbol *, 4> members;
  for (Symbol *member : group.members)
    if (isKnowable(member) && permitQuietly(*member->graph, "inferred the attributes of {0}"))
      members.push_back(member);
  llvm::SmallPtrSet<llvm::GlobalValue *, 4> functions;
  for (Symbol *member : members)
    functions.insert(member->global);

  if (group.isRecursive && members.size() <= Heat::maxSmallGroup)
    inferCapturesInCycle(members);
  Behaviour behaviour;
  SmallVector<llvm::AttributeList, 4> lists;
  for (Symbol *member : members)
    Inference(*member->graph, functions, behaviour).describe(lists.emplace_back(member->function()->getAttributes()));
  behaviour.memory |=
      behaviour.passedWithinGroup & MemoryEffects(behaviour.memory.getModRef(llvm::IRMemLocation::ArgMem));

  // A loop that talks to the outside makes progress without ever ending.
  behaviour.mayHang |=
      behaviour.loops && !behaviour.memory.onlyReadsMemory() &&
      (behaviour.maySynchronize || llvm::isModSet(behaviour.memory.getModRef(llvm::IRMemLocation::InaccessibleMem)));
  llvm::LLVMContext &context = workspace.program.context.llvm();
  llvm::AttrBuilder learned(context);
  for (auto [kind, isRefuted] : {std::pair(Attribute::NoUnwind, behaviour.mayThrow),
                                 {Attribute::NoFree, behaviour.mayFree},
                                 {Attribute::NoSync, behaviour.maySynchronize},
                                 {Attribute::WillReturn, behaviour.mayHang},
                                 {Attribute::NoRecurse, behaviour.mayCallBack}})
    if (!isRefuted)
      learned.addAttribute(kind);
  for (auto [member, list] : llvm::zip(members, lists)) {
    llvm::Function &function = *member->function();
    MemoryEffects memory = behaviour.memory & function.getMemoryEffects();
    llvm::AttrBuilder own(context);
    own.merge(learned);
    // It must make progress, and has no other way to.
    if (function.mustProgress() && memory.onlyReadsMemory())
      own.addAttribute(Attribute::WillReturn);
    if (memory != MemoryEffects::unknown())
      own.addMemoryAttr(memory);
    function.setAttributes(list.addFnAttributes(context, own));
    if (!llvm::isModSet(memory.getModRef(llvm::IRMemLocation::ArgMem)))
      for (llvm::Argument &argument : function.args())
        argument.removeAttr(Attribute::Writable);
  }
}

} // namespace weir
