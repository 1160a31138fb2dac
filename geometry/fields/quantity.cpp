#include "geometry/fields/quantity.hpp"

#include <algorithm>

#include "geometry/formula/evaluator.hpp"
#include "geometry/meshes/averaging.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

using QuantityEvaluator = FormulaEvaluator<double>;

/// What a value varies over. A result has the highest domain of its operands, in this order.
enum class Domain : std::uint8_t { uniform, cells, points };

/// The components of a field that supply one value of the formula.
struct BoundInput {
    Formula::Index value;
    Field field;
    std::size_t first_component;
    std::size_t width;
    double factor = 1;
};

std::size_t point_count(const Geometry& geometry) {
    const auto* mesh = geometry.get_if<CellMesh>();
    return mesh != nullptr ? mesh->point_count() : geometry.common().points.size();
}

std::optional<Field> field_for(const Quantity::Input& input, bool prefers_cells, const Geometry& geometry) {
    using enum Quantity::Source;
    if (input.source == field) {
        const Field* found = geometry.common().find_field(input.name, prefers_cells);
        if (found == nullptr) found = geometry.common().find_field(input.name);
        return found != nullptr ? std::optional(*found) : std::nullopt;
    }
    const std::size_t count = point_count(geometry);
    if (input.source == id) {
        const auto* particles = geometry.get_if<ParticleSet>();
        if (particles == nullptr || particles->ids.size() != count) return std::nullopt;
        return field_from(input.name, array_of(count, [&](std::size_t i) {
                              return static_cast<double>(particles->ids[i]);
                          }));
    }
    const int axis = static_cast<int>(input.source) - static_cast<int>(x);
    const PointSet& common = geometry.common();
    const auto* mesh = geometry.get_if<CellMesh>();
    return field_from(input.name, array_of(count, [&](std::size_t i) {
                          return common.origin[axis] +
                                 (mesh != nullptr ? mesh->point_at(i) : common.points[i])[axis];
                      }));
}

/// Whether rounding to a float may spoil a value's size.
bool is_near_float_limits(double value) {
    const double size = std::abs(value);
    return (size > 1e36 && size < infinity) || (size < 1e-37 && size > 0);
}

/// One run of a formula over all cells or over all points.
class QuantityPass {
public:
    using Outputs = std::vector<std::vector<QuantityEvaluator::Register>>;

    QuantityPass(const Formula& formula, const std::vector<BoundInput>& inputs,
                 std::span<const Formula::Index> outputs)
        : inputs_(inputs), evaluator_(formula, describe(inputs), outputs) {}

    /// The registers of a value's components: one for a number, and otherwise three.
    std::vector<QuantityEvaluator::Register> components_of(Formula::Index value) const {
        const auto [x, y, z] = evaluator_.registers_of(value);
        return x == y && x == z ? std::vector{x} : std::vector{x, y, z};
    }

    /// Makes a field from each list of registers.
    std::vector<Field> run(const Outputs& outputs, std::size_t count, bool on_cells) const {
        const auto is_wide = [&](const std::vector<QuantityEvaluator::Register>& components) {
            return std::ranges::any_of(components, [&](auto index) { return evaluator_.is_wide(index); });
        };
        std::vector<Field> fields;
        // Most results suit floats, and need no array of doubles.
        if (std::ranges::none_of(outputs, is_wide)) {
            for (Buffer<float>& values : evaluate<float>(outputs, count))
                fields.push_back(Field::of("", std::move(values), outputs[fields.size()].size(), on_cells));
            if (!fields.empty()) return fields;
        }
        for (Buffer<double>& values : evaluate<double>(outputs, count)) {
            const auto& components = outputs[fields.size()];
            fields.push_back(is_wide(components)
                                 ? field_from("", std::move(values), components.size(), on_cells)
                                 : field_from_rounded("", std::move(values), components.size(), on_cells));
        }
        return fields;
    }

private:
    /// Gives no arrays if `T` cannot hold the values.
    template <class T>
    std::vector<Buffer<T>> evaluate(const Outputs& outputs, std::size_t count) const {
        std::vector<Buffer<T>> values;
        for (const auto& components : outputs) values.emplace_back(count * components.size());
        std::atomic<bool> all_fit = true;
        for_each_block(count, [&](Block block) {
            QuantityEvaluator::Registers registers;
            evaluator_.prepare(registers);
            for (std::size_t first = block.begin; first < block.end && all_fit;
                 first += QuantityEvaluator::batch_size) {
                const std::size_t lanes = std::min(QuantityEvaluator::batch_size, block.end - first);
                for (const BoundInput& input : inputs_) load(input, first, lanes, registers);
                evaluator_.run(registers, lanes);
                for (std::size_t i = 0; i < outputs.size(); ++i) {
                    if (!store(registers, outputs[i], &values[i][first * outputs[i].size()], lanes))
                        all_fit = false;
                }
            }
        });
        if (!all_fit) values.clear();
        return values;
    }

    static std::vector<FormulaInput> describe(const std::vector<BoundInput>& inputs) {
        std::vector<FormulaInput> described(inputs.size());
        std::ranges::transform(inputs, described.begin(), [](const BoundInput& input) {
            return FormulaInput{input.value, input.width, !FieldValues(input.field).is_wide()};
        });
        return described;
    }

    void load(const BoundInput& input, std::size_t first, std::size_t lanes,
              QuantityEvaluator::Registers& registers) const {
        const std::size_t stride = input.field.width();
        const double factor = input.factor;
        for (std::size_t c = 0; c < input.width; ++c) {
            const QuantityEvaluator::Register index = evaluator_.registers_of(input.value)[c];
            if (!evaluator_.is_used(index)) continue;
            double* const out = registers[index].values;
            with_values(input.field, [&](const auto& all) {
                const auto* const from = &all[first * stride + input.first_component + c];
                for (std::size_t i = 0; i < lanes; ++i) out[i] = from[i * stride] * factor;
            });
        }
    }

    /// Returns whether `T` holds the values.
    template <class T>
    static bool store(const QuantityEvaluator::Registers& registers,
                      const std::vector<QuantityEvaluator::Register>& components, T* out, std::size_t lanes) {
        const std::size_t stride = components.size();
        for (std::size_t c = 0; c < stride; ++c) {
            const double* const from = registers[components[c]].values;
            if (std::is_same_v<T, float> &&
                std::any_of(from, from + lanes, [](double value) { return is_near_float_limits(value); }))
                return false;
            for (std::size_t i = 0; i < lanes; ++i) out[i * stride + c] = static_cast<T>(from[i]);
        }
        return true;
    }

    const std::vector<BoundInput>& inputs_;
    QuantityEvaluator evaluator_;
};

/// A formula whose inputs have been found in a step.
class BoundQuantity {
public:
    /// `fields` has a field for each input, of the width that the formula expects. The entry for time is not
    /// read.
    BoundQuantity(const Quantity& quantity, const std::vector<Field>& fields, double time)
        : formula_(quantity.formula), results_(quantity.results), domains_(formula_.steps.size()) {
        for (std::size_t i = 0; i < formula_.steps.size(); ++i) {
            Formula::Step& step = formula_.steps[i];
            step.for_each_operand(
                [&](auto operand) { domains_[i] = std::max(domains_[i], domains_[operand]); });
            if (step.op == Formula::Op::averaged && domains_[i] == Domain::cells)
                domains_[i] = Domain::points;
            if (step.op != Formula::Op::input) continue;
            const Quantity::Input& input = quantity.inputs[step.a];
            if (input.source == Quantity::Source::time) {
                formula_.numbers.emplace_back(time);
                step = {Formula::Op::number, static_cast<Formula::Index>(formula_.numbers.size() - 1)};
            } else {
                bind({static_cast<Formula::Index>(i), fields[step.a], step.c, step.b, input.factor});
            }
        }
    }

    Field evaluate(const Geometry& geometry) {
        Domain domain = Domain::uniform;
        for (const Formula::Index result : results_) domain = std::max(domain, domains_[result]);
        const bool on_cells = domain == Domain::cells;
        if (!on_cells) average_cell_values(geometry);
        const QuantityPass pass(formula_, on_cells ? on_cells_ : on_points_, results_);
        std::vector<QuantityEvaluator::Register> components(results_.size());
        std::ranges::transform(results_, components.begin(),
                               [&](Formula::Index result) { return pass.components_of(result)[0]; });
        return pass.run({components}, on_cells ? cell_count() : point_count(geometry), on_cells)[0];
    }

private:
    void bind(BoundInput input) {
        // Among floats a factor is rounded like them, as any constant is.
        if (!FieldValues(input.field).is_wide()) input.factor = as_float_if_fits(input.factor);
        const bool on_cells = input.field.info.on_cells;
        domains_[input.value] = on_cells ? Domain::cells : Domain::points;
        (on_cells ? on_cells_ : on_points_).push_back(std::move(input));
    }

    std::size_t cell_count() const { return on_cells_[0].field.values.size() / on_cells_[0].field.width(); }

    /// Works out the values on cells that steps on points read, and makes their averages inputs.
    void average_cell_values(const Geometry& geometry) {
        std::vector<Formula::Index> crossing;
        const auto add_if_on_cells = [&](Formula::Index value) {
            if (domains_[value] == Domain::cells && std::ranges::count(crossing, value) == 0)
                crossing.push_back(value);
        };
        for (std::size_t i = 0; i < formula_.steps.size(); ++i) {
            if (domains_[i] == Domain::points) formula_.steps[i].for_each_operand(add_if_on_cells);
        }
        std::ranges::for_each(results_, add_if_on_cells);
        if (crossing.empty()) return;
        const QuantityPass pass(formula_, on_cells_, crossing);
        QuantityPass::Outputs outputs(crossing.size());
        std::ranges::transform(crossing, outputs.begin(),
                               [&](Formula::Index value) { return pass.components_of(value); });
        const std::vector<Field> fields = pass.run(outputs, cell_count(), true);
        for (std::size_t i = 0; i < fields.size(); ++i)
            on_points_.push_back(
                {crossing[i], on_points(geometry.as<CellMesh>(), fields[i]), 0, fields[i].width()});
    }

    Formula formula_;
    const std::vector<Formula::Index>& results_;
    std::vector<Domain> domains_;
    std::vector<BoundInput> on_cells_;
    std::vector<BoundInput> on_points_;
};

}  // namespace

Field evaluate_quantity(const Quantity& quantity, const Geometry& geometry, double time) {
    std::vector<Field> fields(quantity.inputs.size());
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const Quantity::Input& input = quantity.inputs[i];
        if (input.source == Quantity::Source::time) continue;
        const std::optional<Field> field = field_for(input, quantity.prefers_cells, geometry);
        if (field && quantity.results.empty()) return *field;
        if (!field || field->width() != input.width)
            return Field::of("", std::vector(point_count(geometry), NAN));
        // Categories count as the numbers that name them.
        fields[i] = field->info.categories.empty() ? *field : scalars_of(*field);
    }
    return BoundQuantity(quantity, fields, time).evaluate(geometry);
}

}  // namespace oscar::geometry
