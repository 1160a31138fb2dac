#pragma once

// Decodes serial and residue numbers that overflow their columns in PDB and GRO files, and resolves CONECT
// records against those serials.

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar::formats {

/// Reads the serial or residue numbers of a PDB or GRO file, in its order. Once they outgrow their columns,
/// writers go on in hybrid 36 or in hexadecimal, start again from 0, or give stars.
class OverflowingCounter {
public:
    /// A wrap to 0 is recognised if the count then advances by at most `max_step`.
    OverflowingCounter(std::size_t width, int max_step);

    /// For a cell of stars, `advances` says whether the count goes up. Returns nothing if the cell is
    /// invalid.
    std::optional<std::int64_t> next(std::string_view cell, bool advances = true);

private:
    enum class Style : std::uint8_t { decimal, hexadecimal, hybrid_36, hybrid_16 };

    std::optional<std::int64_t> decode(std::string_view cell);
    std::optional<std::int64_t> decode_hybrid(std::string_view cell);
    bool follows(std::int64_t number) const { return number > last_ && number <= last_ + max_step_; }

    std::size_t width_;
    int max_step_;
    std::int64_t limit_ = 1;  ///< The first number that does not fit.
    Style style_ = Style::decimal;
    std::int64_t last_ = 0;
    std::int64_t wrap_count_ = 0;
};

/// An atom's serial number, as written and as decoded.
struct PdbSerial {
    std::string_view text;
    std::int64_t number;
};

/// Adds the bonds of CONECT records to the atoms. Bonds that name no atom are reported in `left_out`.
void add_conect_bonds(ParticleSet& atoms, std::span<const PdbSerial> serials,
                      std::span<const std::string_view> records);

}  // namespace oscar::formats
