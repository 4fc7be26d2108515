#include <cstdint>
#include <cstring>

#include <nanobind/nanobind.h>

namespace nb = nanobind;
using namespace nb::literals;

static void put(int channel, uintptr_t src, uintptr_t dst, size_t size) {
  std::memcpy(reinterpret_cast<void*>(dst), reinterpret_cast<const void*>(src), size);
}

NB_MODULE(_core, m) {
  m.def("put", &put, "channel"_a, "src"_a, "dst"_a, "size"_a);
  m.def("wait", [](int channel) {}, "channel"_a);
}
