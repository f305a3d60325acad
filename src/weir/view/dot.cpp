#include "weir/view/dot.h"

#include "weir/view/notation.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Printable.h>
#include <llvm/Support/ScopedPrinter.h>

namespace weir {
namespace {

/// Graphviz refuses very long strings, such as the cases of a large switch.
constexpr size_t maxLabel = 200;

/// Within quotes, Graphviz still reads backslashes and HTML's entities.
std::string quoted(llvm::StringRef text) {
  std::string result = "\"";
  for (char each : text.take_front(maxLabel)) {
    result += each == '"' || each == '\\' ? "\\" : "";
    result += each;
    result += each == '&' ? "amp;" : "";
  }
  return result + (text.size() > maxLabel ? "...\"" : "\"");
}

class DotPrinter {
public:
  DotPrinter(llvm::raw_ostream &out, const Graph &graph) : out(out), graph(graph) {}

  void run() {
    std::string name = llvm::to_string(llvm::Printable(
        [&](llvm::raw_ostream &text) { graph.function().printAsOperand(text, /*PrintType=*/false, names); }));
    out << "digraph lambda {\nlabel=" << quoted(name) << "; labelloc=t; fontname=monospace\n"
        << "node [shape=box, fontname=monospace, fontsize=10, height=0.25]\n"
        << "edge [fontname=monospace, fontsize=8, arrowsize=0.6]\n";
    for (Value id : graph.all())
      printNode(id);
    closeClusters(graph.all().last);
    for (Value id : graph.all())
      if (!graph.is(id, Op::Debug))
        printEdges(id);
    out << "}\n";
  }

private:
  void closeClusters(Value at) {
    for (; !clusterEnds.empty() && clusterEnds.back() == at; clusterEnds.pop_back())
      out << "}\n";
  }

  void openCluster(const char *kind, NodeRange nodes, const char *fill) {
    out << "subgraph cluster_" << kind << nodes.first.index() << R"( { label=""; style=filled; fillcolor=")" << fill
        << "\"\n";
    clusterEnds.push_back(nodes.last);
  }

  void printNode(Value id) {
    closeClusters(id);
    Op op = graph[id].op;
    if (op == Op::Debug)
      return;
    if (op == Op::Theta || has(op, trait::Gamma))
      openCluster(op == Op::Theta ? "theta" : "gamma", graph.wholeOf(id), op == Op::Theta ? "#fdf0d5" : "#dcf0e4");
    if (op == Op::Theta || op == Op::Arm || op == Op::Handler)
      openCluster("region", graph.region(id), "white");
    out << 'n' << id.index() << " [label=" << quoted(notation.node(id))
        << (has(op, trait::Label | trait::Output | trait::End) ? ", style=rounded" : "") << "]\n";
  }

  llvm::raw_ostream &edge(Value from, Value to, const char *kind) {
    return out << 'n' << from.index() << " -> n" << to.index() << " [class=" << kind;
  }

  void printEdges(Value id) {
    // A port's other operands arrive by exits.
    SmallVector<Value, 8> inputs = inputsOf(graph, id);
    if (graph.is(id, Op::Port)) {
      inputs.truncate(graph.is(graph.runOf(id), Op::Theta) ? 1 : 0);
      edge(graph.runOf(id), id, "port") << ", arrowhead=none, color=gray]\n";
    }
    for (Value input : inputs)
      if (input.isNode())
        edge(input, id, "value") << "]\n";
    const StateEdges &states = graph.states(id);
    llvm::SmallMapVector<Value, SmallVector<llvm::StringRef, 4>, 4> versions;
    for (State state : allStates)
      if (states[state])
        versions[states[state]].push_back(nameOf(state));
    for (const auto &[version, list] : versions)
      edge(version, id, "state") << ", style=dashed, color=red3, fontcolor=red3, label="
                                 << quoted(llvm::join(list, " ")) << "]\n";
    if (states.guard)
      edge(states.guard, id, "guard") << ", style=dotted, color=purple]\n";
    if (graph.is(id, Op::Arm))
      edge(graph.ownerOf(id), id, "arm") << ", arrowhead=none, color=gray]\n";
    if (graph.is(id, Op::Exit))
      edge(id, graph.targetOf(id), "exit")
          << ", style=bold, color=royalblue" << (graph.targetOf(id) < id ? ", constraint=false]\n" : "]\n");
  }

  llvm::raw_ostream &out;
  const Graph &graph;
  llvm::ModuleSlotTracker names{&graph.context().module, /*ShouldInitializeAllMetadata=*/false};
  Notation notation{graph, names};
  SmallVector<Value, 16> clusterEnds;
};

} // namespace

void printDot(llvm::raw_ostream &out, const Graph &graph) { DotPrinter(out, graph).run(); }

} // namespace weir
