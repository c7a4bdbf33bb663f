// What the host and the kernels of this folder agree on. Each table begins with a header of sizes, rows and the
// positions of its parts.
#pragma once

namespace manychain::kernels {

/// A circuit's nodes are its weights, and then its sums level by level. A node is named by its first row.
struct CircuitTable {
  enum Row { kMantissa, kExponent, kShare, kRowsOfNode };
  enum Layer { kLeft, kRight, kWordsOfLayer };
  enum Copy { kRoot, kLayerCount, kFirstLayer, kFirstLayerRow, kWordsOfCopy };
  static constexpr int kWordsOfEdge = 3;

  enum Header {
    kTotalRow,  // the logarithm of the whole sum; the nodes' rows follow it
    kLevels,
    kTerms,
    kRoots,
    kCopies,
    kFirstSite,
    kForwardWork,
    kBackwardWork,
    kDrawWork,
    // These are positions in the table.
    kLevelEnds,     // of the weights, and then of each level
    kInputBegins,   // by node, and one more
    kInputs,        // a weight's (row of a term, power), and a sum's (left node, right node, label)
    kUseBegins,     // by node and then by term, and one more
    kUses,          // a node's (sum, other node), and a term's (weight, power)
    kTermRows,      // by term
    kMultiplicity,  // by node: how many components have it for their sum
    kRootNodes,     // the numbers of those that some have
    kCopyWords,     // by component: a Copy
    kLayers,        // from the root down: the layers of the left and right nodes, or -1
    kLayerRows,     // where a layer's chosen node waits, to be replaced by the label of its chosen edge
    kHeaderSize,
  };
};

/// A Gaussian field of n variables v. Its cells are the lower triangle of the precision, column by column in the order
/// of elimination. A column begins with the diagonal and ends with its element of the linear term, as row n.
/// Each set of variables that sums to 0 has a Lagrange multiplier, which is a further variable. The multipliers are
/// eliminated together, and only one variable of each set after them.
struct FieldTable {
  static constexpr int kFactorsOfProduct = 3;

  enum Header {
    kFirstRow,  // the log Jacobian, then the cells and their adjoints, then one Vector after another
    kSize,      // of the nodes, and of the variables that are no multipliers
    kMultipliers,
    kFirstMultiplier,
    kSources,
    kCells,
    kPanels,
    kAdjointOffset,
    kFirstCoordinate,  // the rows of HMC's coordinates and their slopes, or -1 if the field is integrated out
    kFirstSlope,
    kFirstSite,
    kStrainTally,  // that counts the draws with few digits to spare, or -1
    kWork,         // of a factorisation
    // These are positions in the table.
    kColumnBegins,   // by variable, and one more
    kCellRows,       // by cell: its row of the matrix
    kPanelBegins,    // by panel, and one more. A panel is 1, 2 or 4 columns in a row that have the same rows below it
    kUpdateBegins,   // by panel
    kUpdates,        // the cell that each pair of those rows is subtracted from
    kProductBegins,  // by cell, and one more. A cell is a sum of products, each with its constant in the reals
    kProducts,       // the rows of their factors, or -1
    kNodes,          // (row of a node, its variable or -1), each after those that it is shifted by. Last are the spares
    kSourceRows,     // (row, variable), for each variable that is no node's
    kSumBegins,      // by multiplier, and one more
    kSums,           // (cell, its column), for the cells in a multiplier's row
    kShiftBegins,    // by node, and one more. A node is its variable less its shifts
    kShifts,         // (variable, row of a factor or -1), with a constant in the reals after those of the products
    kHeaderSize,
  };

  enum Vector { kVariables, kVariableAdjoints, kSavedNodes, kVectors };
};

}  // namespace manychain::kernels
