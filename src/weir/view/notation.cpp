#include "weir/view/notation.h"

#include "weir/graph/effects.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {

const char *nameOf(State state) {
  static constexpr std::array names = {"io", "memory", "frame", "heap"};
  return names[unsigned(state)];
}

std::string claimOf(const Graph &graph, Value id) {
  static constexpr std::array names = {"", "readable", "writable", "divisible", "selectable", "callable"};
  GuardKind kind = guardKindOf(graph, id);
  std::string claim = graph.is(id, Op::Theta) ? "" : names[unsigned(kind.claim)];
  return kind.bytes == 0 ? claim
                         : claim + " " + llvm::utostr(kind.bytes) + " align " + llvm::utostr(kind.align.value());
}

SmallVector<Value, 8> inputsOf(const Graph &graph, Value id) {
  if (!graph.is(id, Op::Exit))
    return SmallVector<Value, 8>(has(graph[id].op, trait::Label) ? ArrayRef<Value>() : graph.operands(id));
  return SmallVector<Value, 8>(
      llvm::map_range(graph.outputs(graph.targetOf(id)), [&](Value port) { return graph.passed(id, port); }));
}

std::string nameOf(const llvm::GlobalValue &global) {
  return global.hasName() ? global.getName().str() : global.getNameOrAsOperand();
}

std::string Notation::take() { return std::exchange(text, {}); }

std::string Notation::value(Value value) {
  printValue(value);
  return take();
}

std::string Notation::type(Type *type) {
  printType(type);
  return take();
}

std::string Notation::node(Value id) {
  Op op = graph[id].op;
  if (has(op, trait::Label)) {
    out << textOf(op) << " ^" << id.index();
  } else if (has(op, trait::Output) && op != Op::Slot) {
    printOutput(id);
  } else if (op == Op::Exit) {
    printExit(id);
  } else {
    printOperation(id);
  }
  return take();
}

std::string Notation::outputs(Value label) {
  if (!graph.outputs(label).empty()) {
    llvm::interleaveComma(graph.outputs(label), out << '(', [&](Value port) { printOutput(port); });
    out << ')';
  }
  return take();
}

std::string Notation::states(Value id) {
  printStates(id);
  return take();
}

void Notation::printType(Type *type) { type->print(out, /*IsForDebug=*/false, /*NoDetails=*/true); }

void Notation::printList(ArrayRef<Value> values) {
  llvm::interleaveComma(values, out, [&](Value value) { printValue(value); });
}

void Notation::printOutput(Value port) {
  out << '%' << port.index() << ": ";
  printType(graph[port].type);
  if (graph.is(graph.runOf(port), Op::Theta)) {
    printValue((out << " = ", graph.operand(port, 0)));
  } else if (graph.is(graph.runOf(port), Op::Arm)) {
    out << ' ' << textOf(graph[port].op);
    for (Value clause : graph.operands(port).drop_front())
      printValue((out << ' ', clause));
  }
}

void Notation::printValue(Value value) {
  if (value.isNode())
    out << (has(graph[value].op, trait::Label) ? '^' : '%') << value.index();
  else
    graph.context()[value].value->printAsOperand(out, /*PrintType=*/false, names);
}

void Notation::printExit(Value exit) {
  Value target = graph.targetOf(exit);
  out << (graph.is(target, Op::Theta) ? "repeat ^" : "exit ^") << target.index();
  if (SmallVector<Value, 8> payload = inputsOf(graph, exit); !payload.empty()) {
    out << '(';
    printList(payload);
    out << ')';
  }
}

void Notation::printOperation(Value id) {
  const Node &node = graph[id];
  if (!has(node.op, trait::End) && node.op != Op::Debug)
    out << '%' << id.index() << " = ";
  out << (has(node.op, trait::Gamma) ? "gamma " : "") << textOf(node.op);
  printDetail(node);
  if (node.hasValue())
    printType((out << ' ', node.type));
  ArrayRef<Value> operands = graph.operands(id);
  out << (operands.empty() ? "" : " ");
  if (has(node.op, trait::Calls)) {
    printValue(operands.back());
    out << '(';
    printList(operands.drop_back());
    out << ')';
  } else {
    printList(operands);
  }
  if (node.op == Op::Switch)
    for (auto [value, arm] : node.cases())
      out << ", " << value->getValue() << " -> arm " << arm;
}

void Notation::printDetail(const Node &node) {
  if (node.op == Op::Add || node.op == Op::Sub || node.op == Op::Mul || node.op == Op::Shl || node.op == Op::Trunc)
    out << (node.flags & flag::NUW ? " nuw" : "") << (node.flags & flag::NSW ? " nsw" : "");
  else if (node.flags != 0)
    out << " flags(" << unsigned(node.flags) << ')';
  switch (node.op) {
  case Op::ICmp:
  case Op::FCmp:
    out << ' ' << llvm::CmpInst::getPredicateName(node.predicate());
    break;
  case Op::Gep:
  case Op::Slot:
  case Op::Alloca:
    printType((out << '<', node.elementType()));
    out << '>';
    break;
  case Op::ExtractValue:
  case Op::InsertValue:
    out << '<' << node.detail << '>';
    break;
  case Op::Generic:
    out << '<' << node.prototype()->getOpcodeName() << '>';
    break;
  case Op::Debug:
    if (auto *variable = dyn_cast<llvm::DIVariable>(node.record().subject)) {
      llvm::printEscapedString(variable->getName(), out << " \"");
      out << '"';
    }
    break;
  default:
    break;
  }
}

void Notation::printStates(Value id) {
  const StateEdges &edges = graph.states(id);
  if (!edges.guard && llvm::none_of(edges.versions, [](Value version) { return bool(version); }))
    return;
  llvm::ListSeparator comma;
  out << "  [";
  for (State state : allStates)
    if (edges[state])
      printValue((out << comma << nameOf(state) << ' ', edges[state]));
  if (edges.guard) {
    printValue((out << comma << "guard ", edges.guard));
    if (std::string claim = claimOf(graph, id); !claim.empty())
      out << ' ' << claim;
  }
  out << ']';
}

} // namespace weir
