#pragma once

// The operations of recipes for particles. Some prepare each step, and the rest follow the blend of steps.

#include "geometry/recipes/operation.hpp"

namespace oscar::geometry {

// These belong in a `Preparation`.

/// Gives each atom an element by its type.
struct NameElementsOp {
    std::vector<std::string> symbols;  ///< The element symbols of type 1, type 2 and so on.

    static const OperationType type;
    ParticleSet apply(ParticleSet atoms) const;
    void fields(auto& visit) { visit(symbols); }
};

/// See `unwrapped`.
struct UnwrapOp {
    static const OperationType type;
    ParticleSet apply(ParticleSet atoms) const;
};

struct FindBondsOp {
    double max_length = 0;  ///< With 0, the elements' covalent radii decide.
    bool from_first_step = false;

    static const OperationType type;
    ParticleSet apply(ParticleSet atoms, const OperationContext& context) const;
    void fields(auto& visit) { visit(max_length, from_first_step); }
};

/// See `with_whole_molecules`.
struct WholeMoleculesOp {
    static const OperationType type;
    ParticleSet apply(ParticleSet atoms) const;
};

/// Puts the selected atoms in the middle of the box.
struct CentreOp {
    std::string selection;
    bool moves_atoms = true;  ///< Otherwise only the box moves.

    static const OperationType type;
    ParticleSet apply(ParticleSet atoms) const;
    void fields(auto& visit) { visit(selection, moves_atoms); }
};

/// Turns and shifts a step so that the selected atoms lie on those of the reference step.
struct FitOp {
    std::string selection;

    static const OperationType type;
    ParticleSet apply(ParticleSet atoms, const OperationContext& context) const;
    void fields(auto& visit) { visit(selection); }
};

/// See `with_structure_evidence`.
struct StructureEvidenceOp {
    static const OperationType type;
    ParticleSet apply(ParticleSet atoms) const;
};

/// Follows that, and settles the field `structure`.
struct SecondaryStructureOp {
    static const OperationType type;
    static constexpr OperationTraits traits{.reach = 2};
    ParticleSet apply(ParticleSet atoms, const OperationContext& context) const;
};

// These follow the blend.

struct SelectOp {
    std::string selection;

    static const OperationType type;
    ParticleSet apply(ParticleSet atoms) const;
    void fields(auto& visit) { visit(selection); }
};

/// Shows the atomic numbers as categories.
struct ColorByElementOp {
    static const OperationType type;
    ParticleSet apply(ParticleSet atoms) const;
};

/// Gives each atom its van der Waals radius.
struct ElementRadiiOp {
    double scale = 1;

    static const OperationType type;
    static constexpr OperationTraits traits{.draws_particles = true};
    ParticleSet apply(ParticleSet atoms) const;
    void fields(auto& visit) { visit(scale); }
};

/// Takes the radii from a field that holds true sizes.
struct FieldRadiiOp {
    std::string field;
    double scale = 1;

    static const OperationType type;
    static constexpr OperationTraits traits{.draws_particles = true};
    ParticleSet apply(ParticleSet atoms) const;
    void fields(auto& visit) { visit(field, scale); }
};

/// Maps a range of a field's values onto a range of radii.
struct MappedRadiiOp {
    std::string field;
    Range values;
    Range radii;

    static const OperationType type;
    static constexpr OperationTraits traits{.draws_particles = true};
    ParticleSet apply(ParticleSet atoms) const;
    void fields(auto& visit) { visit(field, values, radii); }
};

/// Draws the bonds. A bond across a periodic boundary becomes a stub at each end, so that no stick spans the
/// box.
struct SticksOp {
    double radius = 0;

    static const OperationType type;
    static constexpr OperationTraits traits{.draws_particles = true};
    ParticleSet apply(ParticleSet atoms) const;
    void fields(auto& visit) { visit(radius); }
};

/// See `cartoon_of`.
struct CartoonOp {
    double scale = 1;

    static const OperationType type;
    TriangleMesh apply(const ParticleSet& atoms) const;
    void fields(auto& visit) { visit(scale); }
};

/// See `molecular_surface`.
struct MolecularSurfaceOp {
    double probe_radius = 0;
    double spacing = 0;

    static const OperationType type;
    TriangleMesh apply(const ParticleSet& atoms) const;
    void fields(auto& visit) { visit(probe_radius, spacing); }
};

}  // namespace oscar::geometry
