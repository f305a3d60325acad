#include "weir/view/print.h"

#include "weir/graph/effects.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/ModuleSlotTracker.h>

namespace weir {
namespace {

/// Deeper regions are not indented further, so that the text stays linear in size.
constexpr unsigned maxIndentation = 40;

class Printer {
public:
  Printer(llvm::raw_ostream &out, const Graph &graph, llvm::ModuleSlotTracker &names)
      : out(out), graph(graph), names(names) {}

  void run() {
    out << "lambda ";
    graph.function().printAsOperand(out, /*PrintType=*/false, names);
    out << " ^0";
    printOutputs(Graph::entry);
    out << " {\n";
    for (Value node : graph.all())
      if (node != Graph::entry && (!has(graph[node].op, trait::Output) || graph.is(node, Op::Slot)))
        printLine(node);
    out << "}\n";
  }

private:
  void printValue(Value value) {
    if (value.isNode())
      out << (has(graph[value].op, trait::Label) ? '^' : '%') << value.index();
    else
      graph.context()[value].value->printAsOperand(out, /*PrintType=*/false, names);
  }

  void printType(Type *type) { type->print(out, /*IsForDebug=*/false, /*NoDetails=*/true); }

  template <typename Range> void printList(const Range &values) {
    llvm::interleaveComma(values, out, [&](Value value) { printValue(value); });
  }

  void printOutputs(Value label) {
    if (graph.outputs(label).empty())
      return;
    llvm::ListSeparator comma;
    out << '(';
    for (Value port : graph.outputs(label)) {
      out << comma << '%' << port.index() << ": ";
      printType(graph[port].type);
      if (graph.is(label, Op::Theta)) {
        out << " = ";
        printValue(graph.operand(port, 0));
      } else if (graph.is(label, Op::Arm)) {
        out << ' ' << textOf(graph[port].op);
        for (Value clause : graph.operands(port).drop_front())
          printValue((out << ' ', clause));
      }
    }
    out << ')';
  }

  void printLine(Value id) {
    Op op = graph[id].op;
    bool continuesStructure = op == Op::Arm || op == Op::Handler || op == Op::Join;
    depth -= continuesStructure ? 1 : 0;
    out.indent(2 * std::min(depth, maxIndentation));
    if (has(op, trait::Label)) {
      out << (op == Op::Join ? "} " : "") << textOf(op) << " ^" << id.index();
      printOutputs(id);
    } else if (op == Op::Exit) {
      printExit(id);
    } else {
      printOperation(id);
    }
    printStates(id);
    out << (op == Op::Theta || has(op, trait::Gamma) ? " {" : op == Op::Arm || op == Op::Handler ? ":" : "") << '\n';
    depth += has(op, trait::Gamma | trait::Label) && op != Op::Join ? 1 : 0;
  }

  void printExit(Value exit) {
    Value target = graph.targetOf(exit);
    out << (graph.is(target, Op::Theta) ? "repeat ^" : "exit ^") << target.index();
    SmallVector<Value, 8> payload;
    for (Value port : graph.outputs(target))
      payload.push_back(graph.passed(exit, port));
    if (!payload.empty()) {
      out << '(';
      printList(payload);
      out << ')';
    }
  }

  void printOperation(Value id) {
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

  void printDetail(const Node &node) {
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

  void printStates(Value id) {
    static constexpr std::array stateNames = {"io", "memory", "frame", "heap"};
    static constexpr std::array claimNames = {"", " readable", " writable", " divisible", " selectable", " callable"};
    const StateEdges &edges = graph.states(id);
    if (!edges.guard && llvm::none_of(edges.versions, [](Value version) { return bool(version); }))
      return;
    llvm::ListSeparator comma;
    out << "  [";
    for (State state : allStates)
      if (edges[state])
        printValue((out << comma << stateNames[unsigned(state)] << ' ', edges[state]));
    if (edges.guard) {
      GuardKind kind = guardKindOf(graph, id);
      printValue((out << comma << "guard ", edges.guard));
      out << (graph.is(id, Op::Theta) ? "" : claimNames[unsigned(kind.claim)]);
      if (kind.bytes != 0)
        out << ' ' << kind.bytes << " align " << kind.align.value();
    }
    out << ']';
  }

  llvm::raw_ostream &out;
  const Graph &graph;
  llvm::ModuleSlotTracker &names;
  unsigned depth = 1;
};

void printSymbol(llvm::raw_ostream &out, const Symbol &symbol, llvm::ModuleSlotTracker &names) {
  if (symbol.graph)
    return Printer(out, *symbol.graph, names).run();
  out << (symbol.global->isDeclaration() ? "import " : symbol.function() ? "lambda " : "delta ");
  symbol.global->printAsOperand(out, /*PrintType=*/false, names);
  if (symbol.skipReason)
    out << " skipped: " << symbol.skipReason;
  else if (!symbol.global->isDeclaration())
    symbol.global->getOperand(0)->printAsOperand(out << " = ", /*PrintType=*/true, names);
  out << '\n';
}

} // namespace

void print(llvm::raw_ostream &out, const Graph &graph) {
  llvm::ModuleSlotTracker names(&graph.context().module, /*ShouldInitializeAllMetadata=*/false);
  Printer(out, graph, names).run();
}

void print(llvm::raw_ostream &out, Program &program) {
  llvm::ModuleSlotTracker names(&program.context.module, /*ShouldInitializeAllMetadata=*/false);
  for (const Group &group : program.recursionGroups()) {
    out << (group.isRecursive ? "recursion {\n" : "");
    for (const Symbol *symbol : group.members)
      printSymbol(out, *symbol, names);
    out << (group.isRecursive ? "}\n" : "");
  }
}

} // namespace weir
