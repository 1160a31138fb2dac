#pragma once

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar {

/// Reads the serial or residue numbers of a PDB or GRO file, in its order. Once they outgrow their columns,
/// writers go on in hybrid 36 or in hexadecimal, start again from 0, or give stars.
class CountingColumn {
public:
    /// A count that starts again is known by a step of up to `longest_step`.
    CountingColumn(std::size_t width, int longest_step);

    /// For stars, `is_another` says whether the count goes on. Nothing for what is no number.
    std::optional<std::int64_t> next(std::string_view cell, bool is_another = true);

private:
    enum class Style : std::uint8_t { decimal, hexadecimal, hybrid_36, hybrid_16 };

    std::optional<std::int64_t> decode(std::string_view cell);
    std::optional<std::int64_t> decode_hybrid(std::string_view cell);
    bool follows(std::int64_t number) const { return number > last_ && number <= last_ + longest_step_; }

    std::size_t width_;
    int longest_step_;
    std::int64_t limit_ = 1;  ///< The first number that does not fit.
    Style style_ = Style::decimal;
    std::int64_t last_ = 0;
    std::int64_t laps_ = 0;
};

/// An atom's serial, as it is written and as it is meant.
struct PdbSerial {
    std::string_view text;
    std::int64_t number;
};

/// Gives the atoms the bonds of some CONECT records. Those that name no atom are told of in `left_out`.
void add_conect_bonds(ParticleSet& atoms, std::span<const PdbSerial> serials,
                      std::span<const std::string_view> records);

}  // namespace oscar
