#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/noise.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/functions/functions.hpp"
#include "director/values/budget.hpp"

namespace oscar::inline director {
namespace {

double draw_uniform() {
    SlotBase::forbid_in_binding("call `random`");
    SlotBase::note_change();
    return Director::current().random.fraction();
}

// Each element of a vector gets its own draw.
Value random(Director& director, Arguments arguments) {
    const Value high = arguments.empty() ? Value(1.0) : arguments.back();
    return elementwise(director.heap, std::array{arguments.size() == 2 ? arguments[0] : 0.0, high},
                       [](const Numbers& n) { return n[0] + (n[1] - n[0]) * draw_uniform(); });
}

Value random_normal(Director& director, Arguments arguments) {
    const std::array given{arguments.empty() ? 0.0 : arguments[0], arguments.size() < 2 ? 1.0 : arguments[1]};
    return elementwise(director.heap, given, [](const Numbers& n) {
        const double radius = std::sqrt(-2 * std::log(1 - draw_uniform()));
        return n[0] + n[1] * radius * std::cos(2 * std::numbers::pi * draw_uniform());
    });
}

// Not std::shuffle, whose order differs between standard libraries.
Value shuffle(Director& director, Arguments arguments) {
    std::vector<Value> items = items_of(arguments[0], "`shuffle`");
    for (std::size_t left = items.size(); left > 1; --left)
        std::swap(items[left - 1],
                  items[static_cast<std::size_t>(draw_uniform() * static_cast<double>(left))]);
    return director.heap.list(std::move(items));
}

Value seed(Director& director, Arguments arguments) {
    SlotBase::forbid_in_binding("call `seed`");
    director.seed = from_value<double>(arguments[0], "`seed`") + 0.0;
    const auto number = std::bit_cast<std::uint64_t>(director.seed);
    director.random.state = number == 0 ? 0 : RandomNumbers{number}.bits();
    director.noise_seed.set(director.random.state);
    for (double left = arguments.size() > 1 ? from_value<double>(arguments[1], "`seed`") : 0; left >= 1;
         --left) {
        spend_steps();
        director.random.bits();
    }
    return {};
}

Vec3 point_in(Arguments arguments) {
    std::vector<double> coordinates;
    for (const Value& argument : arguments) {
        for (const double number : from_value<std::vector<double>>(argument, "noise"))
            coordinates.push_back(number);
    }
    if (coordinates.empty() || coordinates.size() > 3)
        throw Error("noise takes one, two or three coordinates");
    coordinates.resize(3);
    return {coordinates[0], coordinates[1], coordinates[2]};
}

template <double (*Noise)(const Vec3&, std::uint64_t)>
Value noise(Director& director, Arguments arguments) {
    return Noise(point_in(arguments), director.noise_seed());
}

Value fractal(Director& director, Arguments arguments) {
    return fractal_noise(point_in(arguments.first(1)),
                         arguments.size() > 1 ? from_value<double>(arguments[1], "`fractal_noise`") : 4,
                         director.noise_seed());
}

Value checker_function(Director& /*director*/, Arguments arguments) {
    const Vec3 blur = arguments.size() > 1 ? point_in(arguments.last(1)) : Vec3(0);
    return checker(point_in(arguments.first(1)),
                   plain_value(arguments.back()).is_number() ? Vec3(blur.x) : blur);
}

constexpr std::array<NativeFunction, 11> random_table{{
    {"random(low, high)", 0, 2, "A random number, by default from 0 to 1. Every run draws the same ones.",
     random},
    {"random_normal(mean, deviation)", 0, 2,
     "A draw from a normal distribution, by default about 0 with deviation 1.", random_normal},
    {"shuffle(list)", 1, 1, "In a random order.", shuffle},
    {"seed(n, skipped)", 1, 2,
     "Starts another series of random numbers, after skipping some if asked, and chooses another noise. A "
     "run starts with 0.",
     seed},
    {"noise(x, y, z)", 1, 3,
     "Perlin's noise at up to three numbers or a vector: smooth, within -1 to 1, and 0 at whole coordinates.",
     noise<perlin_noise>},
    {"value_noise(x, y, z)", 1, 3, "As `noise`, but it blends random values at whole coordinates.",
     noise<value_noise>},
    {"gradient_value_noise(x, y, z)", 1, 3, "The mean of those two, in which their grid shows less.",
     noise<gradient_value_noise>},
    {"sparse_noise(x, y, z)", 1, 3, "Sparse-convolution noise: random bumps at random places, with no grid.",
     noise<sparse_noise>},
    {"fractal_noise(point, octaves)", 1, 2,
     "Layers of noise, by default 4, each twice as fine and half as strong. It is the quickest for surfaces.",
     fractal},
    {"cell_noise(x, y, z)", 1, 3,
     "The distance, up to 1, to the nearest of scattered points: cells, dents and scales.",
     noise<cell_noise>},
    {"checker(point, blur)", 1, 2, "0 or 1 for alternate unit cubes, averaged over the width `blur`.",
     checker_function},
}};

}  // namespace

std::span<const NativeFunction> random_functions() {
    return random_table;
}

}  // namespace oscar::inline director
