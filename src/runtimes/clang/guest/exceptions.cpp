// The toolchain's C++ library was built without exceptions. This is the part of the Itanium ABI that it therefore
// lacks, on WebAssembly's own `throw`. It includes little, since each worker compiles it before its first link.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace std {
class type_info {
 public:
  virtual ~type_info();
  // The library's own classes for types go on with these three.
  virtual void unused1() const;
  virtual void unused2() const;
  virtual bool can_catch(const type_info *thrown, void *&adjusted) const;
  const char *name;
};

class exception {
 public:
  virtual ~exception();
  virtual const char *what() const noexcept;
};

[[noreturn]] void terminate() noexcept;
void (*set_terminate(void (*)()) noexcept)();
}  // namespace std

using Type = const std::type_info;
using Destructor = void *(*)(void *);

extern "C" char *__cxa_demangle(const char *, char *, size_t *, int *);
// Not declared as a type_info, or the compiler would take that for its class.
extern const char exceptionType[] __asm__("_ZTISt9exception");

__asm__(".globl __cpp_exception\n.tagtype __cpp_exception i32\n__cpp_exception:\n");

namespace {
// Lies just before a thrown object.
struct alignas(16) Header {
  Type *type;
  Destructor destroy;
  size_t holders;
};

// One throw or rethrow, which is caught exactly once.
struct Flight {
  void *object;
  void *adjusted;
  Flight *outer;
};

Flight *flying;
Flight *caught;
// Given up when memory has run out, so that bad_alloc can still be thrown.
void *reserve;

Header *headerOf(void *object) { return static_cast<Header *>(object) - 1; }

void *allocate(size_t size) {
  void *block = malloc(size);
  if (block) return block;
  free(reserve);
  reserve = nullptr;
  block = malloc(size);
  if (!block) std::terminate();
  return block;
}

[[noreturn]] void launch(void *object) {
  headerOf(object)->holders++;
  Flight *flight = static_cast<Flight *>(allocate(sizeof(Flight)));
  *flight = {object, object, flying};
  flying = flight;
  __builtin_wasm_throw(0, flight);
  __builtin_unreachable();
}

[[noreturn]] void report() {
  Flight *flight = flying ? flying : caught;
  if (!flight) {
    fputs("terminate called without an active exception\n", stderr);
    abort();
  }
  void *object = flight->object;
  Type *type = headerOf(object)->type;
  const char *name = __cxa_demangle(type->name, nullptr, nullptr, nullptr);
  fprintf(stderr, "terminate called after throwing an instance of '%s'\n", name ? name : type->name);
  if (reinterpret_cast<Type *>(exceptionType)->can_catch(type, object))
    fprintf(stderr, "  what():  %s\n", static_cast<std::exception *>(object)->what());
  abort();
}

__attribute__((constructor(101))) void begin() {
  std::set_terminate(report);
  reserve = malloc(1024);
}

intptr_t readNumber(const uint8_t *&at, bool isSigned = false) {
  uintptr_t value = 0;
  unsigned shift = 0;
  uint8_t byte;
  do {
    byte = *at++;
    value |= uintptr_t(byte & 0x7f) << shift;
    shift += 7;
  } while (byte & 0x80);
  return isSigned && (byte & 0x40) && shift < 32 ? value | (~uintptr_t(0) << shift) : value;
}

// The number of the first clause at a landing pad that takes the exception, or 0. The table is the compiler's.
intptr_t findClause(const uint8_t *at, uintptr_t pad, Flight *flight) {
  const uint8_t OMITTED = 0xff;
  if (!at) return 0;
  at++;
  if (*at++ == OMITTED) return 0;
  const intptr_t typesOffset = readNumber(at);
  const uint8_t *typesEnd = at++ + typesOffset;
  const intptr_t padsLength = readNumber(at);
  const uint8_t *actions = at + padsLength;
  intptr_t action = 0;
  for (uintptr_t index = 0; index <= pad && at < actions; index++) {
    readNumber(at);
    action = readNumber(at);
  }
  if (action == 0) return 0;
  for (at = actions + action - 1;;) {
    const intptr_t clause = readNumber(at, true);
    if (clause > 0) {
      Type *type;
      memcpy(&type, typesEnd - clause * sizeof type, sizeof type);
      flight->adjusted = flight->object;
      if (!type || type->can_catch(headerOf(flight->object)->type, flight->adjusted)) return clause;
    }
    const uint8_t *link = at;
    const intptr_t next = readNumber(link, true);
    if (next == 0) return 0;
    at += next;
  }
}
}  // namespace

extern "C" {
// The compiler fills in the first two at a landing pad, calls the function below, and reads the third.
struct {
  uintptr_t pad;
  const uint8_t *table;
  intptr_t clause;
} __wasm_lpad_context;

int _Unwind_CallPersonality(Flight *flight) {
  __wasm_lpad_context.clause = findClause(__wasm_lpad_context.table, __wasm_lpad_context.pad, flight);
  return 0;
}

void *__cxa_allocate_exception(size_t size) noexcept {
  return static_cast<Header *>(allocate(sizeof(Header) + size)) + 1;
}

void __cxa_free_exception(void *object) noexcept { free(headerOf(object)); }

void *__cxa_init_primary_exception(void *object, Type *type, Destructor destroy) noexcept {
  *headerOf(object) = {type, destroy, 0};
  return headerOf(object);
}

void __cxa_increment_exception_refcount(void *object) noexcept {
  if (object) headerOf(object)->holders++;
}

void __cxa_decrement_exception_refcount(void *object) noexcept {
  if (!object || --headerOf(object)->holders > 0) return;
  if (headerOf(object)->destroy) headerOf(object)->destroy(object);
  __cxa_free_exception(object);
}

[[noreturn]] void __cxa_throw(void *object, Type *type, Destructor destroy) {
  __cxa_init_primary_exception(object, type, destroy);
  launch(object);
}

[[noreturn]] void __cxa_rethrow() {
  if (!caught) std::terminate();
  launch(caught->object);
}

void __cxa_rethrow_primary_exception(void *object) {
  if (object) launch(object);
}

void *__cxa_get_exception_ptr(Flight *flight) noexcept { return flight->adjusted; }

void *__cxa_begin_catch(Flight *flight) noexcept {
  flying = flight->outer;
  flight->outer = caught;
  caught = flight;
  return flight->adjusted;
}

void __cxa_end_catch() {
  Flight *flight = caught;
  caught = flight->outer;
  __cxa_decrement_exception_refcount(flight->object);
  free(flight);
}

void *__cxa_current_primary_exception() noexcept {
  void *object = caught ? caught->object : nullptr;
  __cxa_increment_exception_refcount(object);
  return object;
}

Type *__cxa_current_exception_type() { return caught ? headerOf(caught->object)->type : nullptr; }

unsigned __cxa_uncaught_exceptions() noexcept {
  unsigned count = 0;
  for (Flight *flight = flying; flight; flight = flight->outer) count++;
  return count;
}

bool __cxa_uncaught_exception() noexcept { return flying; }

int __real___main_void();

int __wrap___main_void() {
  try {
    return __real___main_void();
  } catch (...) {
    std::terminate();
  }
}
}

// Where the library's compiled code would throw, it calls one of the functions below to abort. They throw instead.

// Larger than any of the library's exceptions.
const size_t OBJECT_BYTES = 64;

// Declares a class of the library's by its mangled names, and a function that makes one and throws it.
#define THROWER(name, type, scope, signature, ...)                     \
  extern Type name##Type __asm__("_ZTI" type);                         \
  void *name##Make(void *, ##__VA_ARGS__) __asm__("_ZN" scope "C1E" signature); \
  void *name##Destroy(void *) __asm__("_ZN" scope "D1Ev");             \
  template <class... Values>                                           \
  [[noreturn]] static void name(Values... values) {                    \
    void *object = __cxa_allocate_exception(OBJECT_BYTES);             \
    __cxa_throw(name##Make(object, values...), &name##Type, name##Destroy); \
  }
#define PLAIN(name, mangled) THROWER(name, mangled, mangled, "v")
// These take their constructors from a base, and differ from it only in their table of virtual functions.
#define DERIVED(name, mangled, base)                                   \
  extern Type name##Type __asm__("_ZTI" mangled);                      \
  extern void *name##Table[] __asm__("_ZTV" mangled);                  \
  [[noreturn]] static void name(const char *message) {                 \
    void *object = base##Make(__cxa_allocate_exception(OBJECT_BYTES), message); \
    *static_cast<void ***>(object) = name##Table + 2;                  \
    __cxa_throw(object, &name##Type, base##Destroy);                   \
  }

struct ErrorCode {
  int value;
  const void *category;
};
const void *genericCategory() __asm__("_ZNSt3__216generic_categoryEv");
const void *streamCategory() __asm__("_ZNSt3__217iostream_categoryEv");

PLAIN(badAlloc, "St9bad_alloc")
PLAIN(badArrayLength, "St20bad_array_new_length")
PLAIN(badCast, "St8bad_cast")
PLAIN(badTypeid, "St10bad_typeid")
THROWER(logicError, "St11logic_error", "St11logic_error", "PKc", const char *)
THROWER(runtimeError, "St13runtime_error", "St13runtime_error", "PKc", const char *)
DERIVED(invalidArgument, "St16invalid_argument", logicError)
DERIVED(lengthError, "St12length_error", logicError)
DERIVED(outOfRange, "St12out_of_range", logicError)
DERIVED(overflowError, "St14overflow_error", runtimeError)
THROWER(systemError, "NSt3__212system_errorE", "St3__212system_error", "iRKNS_14error_categoryEPKc", int, const void *,
        const char *)
THROWER(streamFailure, "NSt3__28ios_base7failureE", "St3__28ios_base7failure", "PKcRKNS_10error_codeE", const char *,
        const ErrorCode *)

void __throw_bad_alloc_shim() { badAlloc(); }
extern "C" void __cxa_bad_cast() { badCast(); }
extern "C" void __cxa_bad_typeid() { badTypeid(); }
extern "C" void __cxa_throw_bad_array_new_length() { badArrayLength(); }

void verboseAbort(const char *format, ...) __asm__("_ZNSt3__222__libcpp_verbose_abortEPKcz");

// A format starts with the name of what "was thrown in -fno-exceptions mode".
void verboseAbort(const char *format, ...) {
  va_list values;
  va_start(values, format);
  const char *nameEnd = strstr(format, " was thrown in ");
  const auto is = [&](const char *name) { return nameEnd == format + strlen(name) && !strncmp(format, name, strlen(name)); };
  if (is("bad_alloc")) badAlloc();
  if (is("bad_array_new_length")) badArrayLength();
  if (is("bad_cast")) badCast();
  if (is("runtime_error")) runtimeError(va_arg(values, const char *));
  if (is("invalid_argument")) invalidArgument(va_arg(values, const char *));
  if (is("length_error")) lengthError(va_arg(values, const char *));
  if (is("out_of_range")) outOfRange(va_arg(values, const char *));
  if (is("overflow_error")) overflowError(va_arg(values, const char *));
  if (is("system_error")) {
    const int code = va_arg(values, int);
    systemError(code, genericCategory(), va_arg(values, const char *));
  }
  if (is("ios_base::failure")) {
    const ErrorCode code = {1, streamCategory()};
    streamFailure(va_arg(values, const char *), &code);
  }
  if (nameEnd) {
    fprintf(stderr, "terminate called: the standard library threw a %.*s, which cannot be caught in this sandbox\n",
            int(nameEnd - format), format);
  } else {
    vfprintf(stderr, format, values);
  }
  abort();
}
