#pragma once

#include <validates/detail/rules/review/model_graph.hpp>
#include <validates/detail/write/cross_row/derive_relations.hpp>
#include <validates/detail/write/cross_row/model_hooks.hpp>
#include <validates/detail/write/cross_row/model_set.hpp>
#include <validates/detail/write/reader_functions.hpp>
#include <validates/write/repository.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace validates {

/// Says where `Repositories` stores one model. `table` makes one.
template <class T>
struct ModelTable {
  std::string name;
  RepositoryOptions options;
};

template <class T>
ModelTable<T> table(std::string name, RepositoryOptions options = {}) {
  return {std::move(name), std::move(options)};
}

namespace detail {

template <class... Models>
inline constexpr std::array<const Description*, sizeof...(Models)> outlines_of{
    &shallow_description_of<Models>...};

template <class... Models>
constexpr auto check_models_together() {
  if constexpr ((decltype(check_storable_model<Models>())::value && ...)) {
    constexpr GraphFinding found = ModelGraph{outlines_of<Models...>}.find_flaw();
    if constexpr (decltype(report_graph_flaw<found.flaw, FixedString<found.subject.size() + 1>{
                                                             found.subject}>())::value)
      return std::bool_constant<(decltype(check_parent_keys<Models>())::value && ...)>{};
    else
      return std::false_type{};
  } else {
    return std::false_type{};
  }
}

template <class Declared>
struct TenantTraits : std::false_type {};
template <auto Member>
struct TenantTraits<TenantMember<Member>> : std::true_type {
  template <class Given>
  static constexpr bool takes = ListValueFor<Given, Unwrapped<TypeOf<Member>>>;

  static store::Value encoded(const auto& given) { return encode(to_list_value<Member>(given)); }
};

/// Encodes the tenant as the model's member holds it, if the model has one.
template <class T, class Given>
void encode_tenant([[maybe_unused]] const Given& given, [[maybe_unused]] store::Value& tenant) {
  if constexpr (HasTenant<T>) {
    using Traits = TenantTraits<FirstDeclared<T, TenantTraits>>;
    static_assert(Traits::template takes<Given>,
                  "validates: within needs a value of the type of every model's tenant");
    if constexpr (Traits::template takes<Given>) tenant = Traits::encoded(given);
  }
}

}  // namespace detail

/// The repositories of a service's models, which find their parents and children among each other.
/// It is immutable, so threads can share it. It must not outlive its store.
template <class... Models>
class Repositories {
  static_assert((detail::check_models_together<Models...>(), true));
  static constexpr bool is_well_formed =
      decltype(detail::check_models_together<Models...>())::value;

 public:
  /// Throws `std::invalid_argument` for bad options or names.
  explicit Repositories(Store& store, const ModelTable<Models>&... tables)
      : Repositories{connect(store, tables...), nullptr} {}

  template <class T>
  [[nodiscard]] const Repository<T>& of() const& {
    static_assert(detail::OneOfTypes<T, Models...>,
                  "validates: this model is missing from Repositories; add its table");
    if constexpr (detail::OneOfTypes<T, Models...>) {
      return std::get<Repository<T>>(repositories_);
    } else {
      throw std::invalid_argument{"the model is missing"};
    }
  }

  /// This returns a copy, so that the result of `within(7).of<T>()` can be kept.
  template <class T>
  [[nodiscard]] Repository<T> of() const&& {
    return of<T>();
  }

  /// Returns repositories for which the rows of other tenants do not exist, and whose inserts take
  /// this tenant. It costs one allocation. Throws `std::range_error` for a value that a tenant
  /// cannot have.
  template <class Tenant>
  [[nodiscard]] Repositories within(const Tenant& tenant) const {
    static_assert((detail::HasTenant<Models> || ...),
                  "validates: within needs a model that declares is::tenant");
    store::Value encoded;
    (detail::encode_tenant<Models>(tenant, encoded), ...);
    const auto& current = std::get<0>(repositories_).tenant_;
    if (current && *current != encoded)
      throw std::invalid_argument{"within cannot lead from one tenant to another"};
    return {set_, std::make_shared<const store::Value>(std::move(encoded))};
  }

  /// Does what `Repository::create_table` does, for every model.
  void create_tables() const {
    detail::create_library_tables(*first().store);
    set_->create_tables();
  }

  /// Does what `Repository::verify_table` does, for every model.
  [[nodiscard]] std::vector<store::Mismatch> verify_tables() const {
    std::vector<store::Mismatch> found = set_->verify_tables();
    for (store::Mismatch& mismatch : detail::verify_library_tables(*first().store))
      found.push_back(std::move(mismatch));
    return found;
  }

  /// Does what `Repository::audit` does, for one model after the other.
  template <class Inputs = detail::NoInputs>
  [[nodiscard]] AuditRange<TableFinding> audit(const AuditOptions& options = {},
                                               const Inputs& inputs = {}) const {
    const auto shared = std::make_shared<const Inputs>(inputs);
    return detail::audit_tables({of<Models>().audited(shared)...}, options);
  }

  template <class Inputs>
    requires(!std::same_as<Inputs, AuditOptions>)
  [[nodiscard]] AuditRange<TableFinding> audit(const Inputs& inputs) const {
    return audit({}, inputs);
  }

  /// Returns the SQL of every model's table and of the library's own, in an order in which it can
  /// run.
  [[nodiscard]] std::string ddl() const { return library_ddl(*first().store) + set_->ddl(); }

 private:
  Repositories(std::shared_ptr<const detail::ModelSet> set,
               const std::shared_ptr<const store::Value>& tenant)
      : set_{std::move(set)},
        repositories_{
            Repository<Models>{{set_, &set_->mapping_of(detail::type_key<Models>)}, tenant}...} {}

  static std::shared_ptr<const detail::ModelSet> connect(
      [[maybe_unused]] Store& store, [[maybe_unused]] const ModelTable<Models>&... tables) {
    const auto set = std::make_shared<detail::ModelSet>();
    if constexpr (is_well_formed) {
      if ((!tables.options.parents.empty() || ...))
        throw std::invalid_argument{
            "Repositories finds parents by their types, so its tables take no parents"};
      const std::array mappings{
          &set->add(detail::map_model<Models>(store, tables.name, tables.options))...};
      std::size_t at = 0;
      (add_relations<Models>(*mappings[at++]), ...);
      set->connect();
    }
    return set;
  }

  template <class T>
  static void add_relations(detail::TableMapping& mapping) {
    detail::add_relations<T>(mapping, {});
    if constexpr (detail::NeedsRepositories<T>) mapping.relations->hooks = detail::hooks_of<T>();
  }

  [[nodiscard]] const detail::TableMapping& first() const {
    return *std::get<0>(repositories_).mapping_;
  }

  std::shared_ptr<const detail::ModelSet> set_;
  std::tuple<Repository<Models>...> repositories_;
};

}  // namespace validates
