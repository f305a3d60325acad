#pragma once

#include "weir/graph/call.h"
#include "weir/graph/graph.h"

#include <llvm/IR/IntrinsicInst.h>

#include <functional>

namespace weir {

/// Runs a graph of scalar integers by LLVM's LangRef, with none of Weir's own folding.
class Interpreter {
public:
  /// Empty for poison.
  using Datum = std::optional<APInt>;
  struct Step {
    Value label;
    bool isRepeat;
  };

  explicit Interpreter(const Graph &graph) : graph(graph), data(graph.size()) {}

  /// False if the run is undefined, or enters more than `maxLabels`.
  bool run(ArrayRef<APInt> arguments, size_t maxLabels = 1000) {
    for (auto [parameter, argument] : llvm::zip(graph.outputs(Graph::entry), arguments))
      data[parameter] = argument;
    trace = {{Graph::entry, false}};
    while (trace.size() < maxLabels) {
      NodeRange run = graph.straightRun(trace.back().label);
      for (Value node : run)
        if (!execute(node))
          return false;
      if (graph.is(run.last, Op::Return)) {
        result = of(graph.operand(run.last, 0));
        return true;
      }
      if (!goOn(run.last))
        return false;
    }
    return false;
  }

  Datum result;
  std::vector<Step> trace;
  /// Gives the result of each call other than a minimum or maximum.
  std::function<APInt()> oracle;

private:
  Datum of(Value value) const {
    return value.isNode() ? data[value] : graph.integer(value) ? Datum(*graph.integer(value)) : Datum();
  }

  bool goOn(Value last) {
    if (graph.is(last, Op::Unreachable))
      return false;
    if (has(graph[last].op, trait::Gamma)) {
      Datum selector = of(graph.operand(last, 0));
      if (selector)
        trace.push_back({graph.arms(last)[graph[last].armFor(*selector)], false});
      return selector.has_value();
    }
    bool isExit = graph.is(last, Op::Exit);
    Value label = isExit ? graph.targetOf(last) : last;
    std::vector<Datum> passed;
    for (Value port : graph.outputs(label))
      passed.push_back(of(graph.operand(port, isExit ? graph[last].detail : 0)));
    for (auto [port, datum] : llvm::zip(graph.outputs(label), passed))
      data[port] = datum;
    trace.push_back({label, isExit && graph.is(label, Op::Theta)});
    return true;
  }

  bool execute(Value id) {
    const Node &node = graph[id];
    ArrayRef<Value> in = graph.operands(id);
    Datum &out = data[id];
    if (node.op == Op::Call) {
      out = callResult(id);
    } else if (node.op == Op::Freeze) {
      out = of(in[0]).value_or(APInt::getAllOnes(node.type->getIntegerBitWidth()));
    } else if (node.op == Op::Select) {
      out = of(in[0]) ? of(in[of(in[0])->isZero() ? 2 : 1]) : Datum();
    } else if (has(node.op, trait::Cast)) {
      out = of(in[0]) ? convert(node, *of(in[0])) : Datum();
    } else {
      Datum a = of(in[0]), b = of(in[1]);
      bool isSigned = node.op == Op::SDiv || node.op == Op::SRem;
      if (has(node.op, trait::Traps) &&
          (!b || b->isZero() || (isSigned && b->isAllOnes() && (!a || a->isMinSignedValue()))))
        return false;
      out = a && b ? combine(node, *a, *b) : Datum();
    }
    return true;
  }

  Datum callResult(Value id) const {
    llvm::Intrinsic::ID intrinsic = CallView(graph, id).intrinsic();
    if (intrinsic == llvm::Intrinsic::not_intrinsic)
      return oracle();
    Datum a = of(graph.operand(id, 0)), b = of(graph.operand(id, 1));
    if (!a || !b)
      return {};
    return llvm::ICmpInst::compare(*a, *b, llvm::MinMaxIntrinsic::getPredicate(intrinsic)) ? a : b;
  }

  static Datum unless(bool isPoison, const APInt &value) { return isPoison ? Datum() : value; }

  static Datum convert(const Node &node, const APInt &a) {
    unsigned width = node.type->getIntegerBitWidth();
    if (node.op == Op::Trunc)
      return unless(((node.flags & flag::NUW) && !a.isIntN(width)) ||
                        ((node.flags & flag::NSW) && !a.isSignedIntN(width)),
                    a.trunc(width));
    return node.op == Op::SExt ? a.sext(width) : unless(node.flags != 0 && a.isNegative(), a.zext(width));
  }

  static Datum combine(const Node &node, const APInt &a, const APInt &b) {
    using Checked = APInt (APInt::*)(const APInt &, bool &) const;
    auto wrapping = [&](Checked asUnsigned, Checked asSigned) {
      bool wrapsUnsigned = false, wrapsSigned = false;
      (void)(a.*asSigned)(b, wrapsSigned);
      APInt value = (a.*asUnsigned)(b, wrapsUnsigned);
      return unless(((node.flags & flag::NUW) && wrapsUnsigned) || ((node.flags & flag::NSW) && wrapsSigned), value);
    };
    bool isFlagged = node.flags != 0, shiftsAllOut = b.uge(a.getBitWidth());
    switch (node.op) {
    case Op::Add:
      return wrapping(&APInt::uadd_ov, &APInt::sadd_ov);
    case Op::Sub:
      return wrapping(&APInt::usub_ov, &APInt::ssub_ov);
    case Op::Mul:
      return wrapping(&APInt::umul_ov, &APInt::smul_ov);
    case Op::Shl:
      return shiftsAllOut ? Datum() : wrapping(&APInt::ushl_ov, &APInt::sshl_ov);
    case Op::LShr:
    case Op::AShr:
      return unless(shiftsAllOut || (isFlagged && b.ugt(a.countr_zero())), node.op == Op::LShr ? a.lshr(b) : a.ashr(b));
    case Op::UDiv:
      return unless(isFlagged && !a.urem(b).isZero(), a.udiv(b));
    case Op::SDiv:
      return unless(isFlagged && !a.srem(b).isZero(), a.sdiv(b));
    case Op::URem:
      return a.urem(b);
    case Op::SRem:
      return a.srem(b);
    case Op::And:
      return a & b;
    case Op::Or:
      return unless(isFlagged && a.intersects(b), a | b);
    case Op::Xor:
      return a ^ b;
    case Op::ICmp:
      return APInt(1, llvm::ICmpInst::compare(a, b, node.predicate()) ? 1 : 0);
    default:
      throw std::logic_error(std::string("cannot interpret ") + textOf(node.op));
    }
  }

  const Graph &graph;
  NodeMap<Datum> data;
};

} // namespace weir
