import { expect, test } from "vitest";
import { sameRow } from "../../../src/engine/ledger/model.js";
import { readTables } from "../../support/table-files.js";

const read = (text: string) => readTables("a.hpp", text);

/** The rows that an edit changes. In the text, `[[old~new]]` marks it. */
function changedBy(text: string) {
  const [before, after] = ["$1", "$2"].map((side) => read(text.replace(/\[\[([^~]*)~(.*?)\]\]/gs, side)).ledger.rows);
  return before.filter((row) => !after.some((other) => sameRow(row, other))).map(({ catalogId }) => catalogId);
}

test.each([
  ["a base", "struct B { int x; }; struct S [[~: B]] { int a, b; };", ["a"]],
  ["a base that grows", "struct B { int x; [[~int y;]] }; struct S : B { int a, b; };", ["a"]],
  ["an empty base", "struct B {}; struct S [[~: B]] { int a, b; };", []],
  ["a first virtual method", "struct S { int a, b; [[~virtual void f();]] };", ["a"]],
  ["a second one", "struct S { virtual void f(); int a; [[~virtual void g();]] };", []],
  ["a plain method", "struct S { [[~int f() const & { return 1; } auto g() -> int; S(int);]] int a; };", []],
  ["a constructor that looks like a macro", "struct URL { [[~URL(int);]] int a; };", []],
  ["an embedded struct", "struct I { int x; [[~char y;]] }; struct S { int a; I i; int b, c; };", ["b"]],
  ["one at the end", "struct I { int x; [[~char y;]] }; struct S { int a; I i; };", []],
  ["one by pointer", "struct I { int x; [[~char y;]] }; struct S { I *i; int b; };", []],
  [
    "one through an array, a typedef and another struct",
    "typedef struct I T; struct I { int x; [[~int y;]] }; struct M { T t[2]; }; struct S { M m; int b; };",
    ["b"],
  ],
  ["one that fills its reserve", "struct I { [[int r[2];~int y, r[1];]] }; struct S { I i; int b; };", ["r"]],
  ["one in place", "struct S { struct { int x; [[~int y;]] } in; int b; };", ["b"]],
  ["an anonymous struct", "struct S { struct { int x; [[~int y;]] }; int b; };", ["b"]],
  ["a union's smaller member", "struct S { union { long x; [[~int y;]] }; int b; };", []],
  ["a union's larger member", "struct S { union { int x; [[~long y;]] }; int b; };", ["b"]],
  ["a named union", "union U { struct { int x; [[~int y;]] }; int b; [[~long c;]] };", []],
  ["a typedef with brackets", "typedef long [[T~(T)]]; struct S { T a; };", []],
  ["a typedef", "typedef [[int~long]] T; struct S { T a; int b; };", ["a"]],
  ["an array's length", "enum { N = [[2~3]] }; struct S { char a[N]; int b; };", ["N", "b"]],
  ["packing", "struct S { char a; int b; } [[~__attribute__((packed))]];", ["b"]],
  ["packing by an unknown macro", "typedef struct { char a; int b; } [[~__packed]] S;", ["b"]],
  [
    "#pragma pack",
    "[[~#pragma pack(push, 1)]]\nstruct S { char a; int b; };\n[[~#pragma pack(pop)]]\nstruct T { char c; int d; };",
    ["b"],
  ],
  ["alignment", "struct S { char a; int b [[~__aligned(8)]]; };", ["b"]],
  ["an underlying type", "enum E : [[short~long]] { A, B };", ["A", "B"]],
  ["another spelling of it", "enum E : [[unsigned char~std::uint8_t]] { A };", []],
  ["a parameter's name", "struct I { virtual void f(int [[a~b = 3]]) = 0; };", []],
  ["a parameter's type", "struct I { virtual void f([[int~long]]) = 0; };", ["f"]],
  [
    "a base's slots",
    "struct B { virtual void f(); [[~virtual void g();]] }; struct D : B { virtual void h(); virtual void i(); };",
    ["h"],
  ],
])("what a change moves: %s", (_, text, moved) => {
  expect(changedBy(text)).toEqual(moved);
});

test("virtual methods have slots, and an override takes none", () => {
  const { ledger } = read(`struct B { virtual ~B(); virtual int get() const = 0; };
    class API D : public B {
      ~D() override;
      virtual int get() const;
      virtual auto put(const char *text) && -> bool;
      virtual void put(int n, Far = {}) noexcept {}
      STDMETHOD_(long, Count)(void) PURE;
      virtual bool operator()(int) const;
    };`);
  expect(
    ledger.rows.slice(2).map((row) => `${row.table}/${row.catalogId}=${row.abiId} ${row.fields.signature}`),
  ).toEqual([
    "D (virtual)/put=0 bool(const char*)&&",
    "D (virtual)/put(int,Far)=1 void(int,Far)",
    "D (virtual)/Count=2 long()",
    "D (virtual)/operator()=3 bool(int)const",
  ]);
});

test("macros and C's freer names hide no member and invent none", () => {
  const { rows } = read(`struct S {
      unsigned long long a __aligned(8);
      __IO uint32_t CTRL;
      Lock b GUARDED_BY(mutex);
      API_CALL Far make(int);
      OLD_DEPRECATED("why")
      void drop();
      LIST_HEAD(item) c;
      char virtual, class, private : 1;
      bool operator<(const S &) const;
      template <class T = int> T as() { struct Local { int no; }; return T{}; }
      std::function<void(int)> d = pair<int, int>();
    };
    inline void f() { enum Local { No }; }
    template <> struct Traits<S> { int no; };`);
  expect(rows).toEqual(
    ["a", "CTRL", "b", "c", "virtual", "class", "private", "d"].map((name, id) => `S/${name}=${id}`),
  );
});

test("a table that an unknown macro declares is listed as unguarded", () => {
  expect(read("enum E { A };\nDECLARE_ENUM(Op) { Add, Mul };").unguarded()).toEqual([
    "DECLARE_ENUM(Op): declared by a macro that is not known",
  ]);
});

test.each([
  'MIDL_INTERFACE("8f4e")\nIDevice : public IUnknown',
  'MIDL_INTERFACE("8f4e") IDevice : public IUnknown',
  'interface DECLSPEC_UUID("8f4e") IDevice : IUnknown',
  "interface IDevice",
])("a macro may stand for the `struct` of an interface: %s", (head) => {
  const { rows } = readTables("a.h", `${head} {\npublic:\n  virtual int Open() = 0;\n  virtual int Close() = 0;\n};\n`);
  expect(rows).toEqual(["IDevice (virtual)/Open=0", "IDevice (virtual)/Close=1"]);
});

test.each([
  ["unsigned a", "unsigned int a", true],
  ["signed long int a", "long a", true],
  ["std::uint32_t a", "uint32_t a", true],
  ["int (*a)(const char *path, void (*done)(int code))", "int (*a)(const char *name, void (*then)(int))", true],
  ["signed char a", "char a", false],
  ["unsigned a", "unsigned long a", false],
  ["int (*a)(Path)", "int (*a)(Name)", false],
  ["int (*a)(int one, long other)", "int (*a)(long one, int other)", false],
])("`%s` and `%s` have one type: %s", (one, other, isSame) => {
  const [first, second] = [one, other].map(
    (own) => readTables("a.h", `struct S { ${own}; };`).ledger.rows[0].fields.type,
  );
  expect(first === second).toBe(isSame);
});
