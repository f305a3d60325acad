// A dry run of the inlining: one sweep over the callee that propagates constants, skips the arms that
// they rule out, and counts accesses to a caller's slot as free for as long as it could be promoted.
#include "weir/transform/inline/cost.h"

#include "weir/analysis/bits.h"
#include "weir/transform/builder/fold/fold.h"
#include "weir/transform/size.h"

namespace weir {
namespace {

constexpr unsigned maxUnrolledSize = 64, unrolledCopies = 3, unrollingOverhead = 10;

class Estimator {
public:
  Estimator(const Graph &callee, const CallSite &site) : callee(callee), site(site) {}

  bool run(int limit) {
    ArrayRef<Value> arguments = CallView(site.caller, site.node, site.operands).arguments();
    limit += int(sizeOfCall(arguments.size()));
    NodeRange parameters = callee.outputs(Graph::entry);
    known.grow(parameters.last.index());
    for (auto [parameter, argument] : llvm::zip(parameters, arguments))
      describeArgument(known[parameter], argument, callee[parameter].detail);

    for (Value node = parameters.last; node.index() < callee.size(); node = visit(node)) {
      if (size > limit)
        return false;
      known.grow(node.index() + 1);
    }
    return size <= limit;
  }

private:
  struct Known {
    Value constant;
    uint32_t slot = noIndex; ///< It is a fixed offset into this one of the caller's slots.
    bool isNonNull = false;
    bool isReached = false; ///< For an exit, or an arm of a decided gamma.
  };
  struct Slot {
    int saved = 0;
    bool isPinned = false;
  };

  void describeArgument(Known &parameter, Value argument, unsigned position) {
    if (site.node.call().attributes.hasParamAttr(position, llvm::Attribute::ByVal))
      return;
    if (argument.isConstant()) {
      parameter.constant = argument;
    } else if (site.caller.typeOf(argument)->isPointerTy()) {
      parameter.isNonNull = isNonNull(site.caller, argument);
      if (Address address = site.caller.addressOf(argument);
          address.isExact && site.caller.is(address.base, Op::Slot)) {
        parameter.slot = slots.size();
        slots.emplace_back();
      }
    }
  }

  Known of(Value value) const {
    return value.isConstant() ? Known{value} : known.covers(value) ? known[value] : Known();
  }

  void pin(Value value) {
    if (uint32_t slot = of(value).slot; slot != noIndex && !std::exchange(slots[slot].isPinned, true))
      size += slots[slot].saved;
  }

  /// Returns the node to visit next.
  Value visit(Value id) {
    const Node &node = callee[id];
    if (has(node.op, trait::Label))
      return visitLabel(id);
    if (node.op == Op::Exit)
      known[id].isReached = true;
    else if (node.op == Op::Port)
      visitPort(id);
    else if (node.op != Op::Debug && !folds(id) && !usesOnlySlot(id))
      size += int(sizeOf(callee, id));
    return id.next();
  }

  /// What LLVM's vectorizer and unroller are likely to add to an innermost loop with one way out and no calls.
  int growthLater(Value theta) const {
    NodeRange body = callee.region(theta);
    unsigned bodySize = 0, waysOut = 0;
    for (Value id : llvm::drop_begin(body)) {
      bodySize += sizeOf(callee, id);
      waysOut += callee.is(id, Op::Exit) && !body.contains(callee.targetOf(id)) ? 1 : 0;
      if (bodySize > maxUnrolledSize || waysOut > 1 || callee.is(id, Op::Theta) ||
          (has(callee[id].op, trait::Calls) && !CallView(callee, id).intrinsic()))
        return 0;
    }
    return site.caller.function().hasOptSize() ? 0 : int(bodySize * unrolledCopies + unrollingOverhead);
  }

  Value visitLabel(Value id) {
    label = id;
    Value owner = callee.ownerOf(id);
    if (callee.is(id, Op::Theta)) {
      size += growthLater(id);
      return id.next();
    }
    if (callee.is(id, Op::Arm)) {
      bool isChoice = callee.is(owner, Op::If) || callee.is(owner, Op::Switch);
      const APInt *selector = isChoice ? callee.integer(of(callee.operand(owner, 0)).constant) : nullptr;
      if (selector && id == owner.next())
        takenArms[owner] = callee.arms(owner)[callee[owner].armFor(*selector)];
      return !selector || takenArms[owner] == id ? id.next() : callee.region(id).last;
    }
    if (llvm::any_of(callee.operands(id), [&](Value exit) { return of(exit).isReached; }))
      return id.next();
    return callee.extentOf(id).last;
  }

  void visitPort(Value port) {
    Value only;
    bool agree = !callee.is(label, Op::Theta);
    for (auto [exit, operand] : llvm::zip(callee.operands(label), callee.operands(port))) {
      if (exit != label && !of(exit).isReached)
        continue;
      pin(operand);
      agree &= of(operand).constant && (!only || only == of(operand).constant);
      only = of(operand).constant;
    }
    known[port].constant = agree ? only : Value();
  }

  bool folds(Value id) {
    const Node &node = callee[id];
    SmallVector<Value, 4> constants;
    for (Value operand : callee.operands(id))
      constants.push_back(of(operand).constant);
    Context &context = callee.context();
    if (node.op == Op::If || node.op == Op::Switch)
      return callee.integer(constants[0]) != nullptr;
    Value &result = known[id].constant;
    if (node.op == Op::Select && callee.integer(constants[0])) {
      known[id] = of(callee.operand(id, callee.isZero(constants[0]) ? 2 : 1));
      return true;
    }
    if (node.op == Op::ICmp && callee.isZero(constants[1]) && of(callee.operand(id, 0)).isNonNull &&
        llvm::CmpInst::isEquality(node.predicate()))
      result = context.boolean(node.predicate() == llvm::CmpInst::ICMP_NE);
    else if (node.op == Op::Call && CallView(callee, id).intrinsic() == llvm::Intrinsic::is_constant)
      result = context.boolean(bool(constants[0]));
    else if ((node.op == Op::And || node.op == Op::Mul) && (callee.isZero(constants[0]) || callee.isZero(constants[1])))
      result = context.zero(node.type);
    else if (!constants.empty() && llvm::all_of(constants, [](Value value) { return bool(value); }))
      result = foldConstants(callee, node, constants);
    return bool(result);
  }

  bool usesOnlySlot(Value id) {
    const Node &node = callee[id];
    ArrayRef<Value> operands = callee.operands(id);
    if (node.op == Op::Gep && operands.size() == 2 && of(operands[1]).constant) {
      known[id].slot = of(operands[0]).slot;
      return true;
    }
    if (node.op == Op::Load || node.op == Op::Store) {
      if (node.op == Op::Store)
        pin(operands[0]);
      uint32_t slot = of(operands.back()).slot;
      if (slot == noIndex || slots[slot].isPinned)
        return false;
      ++slots[slot].saved;
      return true;
    }
    if (node.op != Op::Call || !(CallView(callee, id).isCopy() || CallView(callee, id).isFill()))
      for (Value operand : operands)
        pin(operand);
    return false;
  }

  const Graph &callee;
  const CallSite &site;
  NodeMap<Known> known;
  SmallVector<Slot, 4> slots;
  llvm::SmallDenseMap<Value, Value, 4> takenArms;
  Value label;
  int size = 0;
};

} // namespace

bool growsAtMost(const Graph &callee, const CallSite &site, int limit) { return Estimator(callee, site).run(limit); }

} // namespace weir
