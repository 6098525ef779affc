#pragma once

// A file that does not see a struct's `VALIDATES` takes the struct to have no rules, and the linker
// may then give that file's code to the whole program. No compiler can notice this, so each file
// records before `main` what it saw.
namespace validates::detail {

/// True if some file of the program has seen the rules of `T`, or for `!HasRules` has used `T`
/// without them.
template <class T, bool HasRules>
inline bool was_sighted = false;

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wglobal-constructors"
#endif
template <class T, bool HasRules>
inline const bool sighting = (was_sighted<T, HasRules> = true);
#ifdef __clang__
#pragma clang diagnostic pop
#endif

/// Sets `was_sighted` before `main` if this function is instantiated. It need not be called.
template <class T, bool HasRules>
constexpr auto record_sighting() {
  static_cast<void>(&sighting<T, HasRules>);
}

}  // namespace validates::detail
