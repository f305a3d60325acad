; RUN: weir-opt %s --passes=none --emit=rvsdg | FileCheck %s --check-prefix=ALL
; ALL-DAG: import @use
; ALL-DAG: lambda @count
; ALL-DAG: lambda @helper
; ALL-DAG: lambda @coroutine skipped

; RUN: weir-opt %s --emit=rvsdg --function=count | FileCheck %s --check-prefix=ONE --implicit-check-not=lambda
; ONE: lambda @count ^0(%1: i32) {

; RUN: weir-opt %s --passes=none --emit=dot --function=count | FileCheck %s --check-prefix=DOT
; DOT: subgraph cluster_theta2
; DOT: n4 [label="%4 = call @use(%3)"]
; DOT: subgraph cluster_gamma7
; DOT-DAG: n3 -> n4 [class=value]
; DOT-DAG: n2 -> n4 [class=state, {{.*}}label="io memory"]
; DOT-DAG: n2 -> n4 [class=guard
; DOT-DAG: n9 -> n2 [class=exit

; Graphviz takes every graph, and draws odd names as they are written.
; RUN: weir-opt %s --passes=none --emit=dot | dot -Tsvg 2>&1 | FileCheck %s --check-prefix=SVG --implicit-check-not=Warning
; SVG: >@&quot;\22];\\N&amp;lt;&lt;b&gt;\0A\FF&quot;</text>

; RUN: weir-opt %s --passes=none --emit=json -o %t.json && python3 -m json.tool --compact %t.json | FileCheck %s --check-prefix=JSON
; JSON:      {"name":"count","nodes":[{"id":0,"op":"entry","text":"entry ^0","end":15},
; JSON-SAME: {"id":2,"op":"theta","text":"theta ^2","region":0,"end":13,"join":13,
; JSON-SAME: {"id":3,"op":"port","text":"%3: i32 = 0","type":"i32","region":2,"operands":["0",5]
; JSON-SAME: "region":2,"operands":[3,"@use"],"io":2,"memory":2,"guard":2,"claim":"callable","facts":["reads memory",
; JSON-SAME: "owner":7,"when":"true"
; JSON-SAME: "text":"repeat ^2(%5)","region":8,"target":2,"operands":[5]
; JSON-SAME: {"name":"\"];\\N&lt;<b>\n\ufffd"

; RUN: echo kept > %t.old
; RUN: not weir-opt %s --emit=dot --function=use -o %t.old 2>&1 | grep -F "error: the input defines no function 'use'"
; RUN: not weir-opt %s --emit=dot --function=helper -o %t.old 2>&1 | grep -F "'helper' has no graph: it was inlined everywhere"
; RUN: not weir-opt %s --emit=dot --function=coroutine -o %t.old 2>&1 | grep -F "it was skipped (unsplit coroutine)"
; RUN: not weir-opt %s --function=count -o %t.old 2>&1 | grep -F "error: --function chooses what --html and --emit show"
; RUN: not weir-opt %s --emit=pdf -o %t.old 2>&1 | grep -F "'pdf'"
; RUN: grep -x kept %t.old

declare void @use(i32)

define void @count(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %head, label %done
done:
  ret void
}

define internal void @helper() {
  ret void
}

define void @"\22];\\N&lt;<b>\0A\FF"() {
  call void @helper()
  ret void
}

define void @coroutine() presplitcoroutine {
  ret void
}
