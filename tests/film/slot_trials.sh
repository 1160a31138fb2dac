#!/bin/sh
# slot_trials.sh SOURCES: makes the other files that slot_trials.txt names, from those of a ClassTrial.
set -e
cp -r "$1"/scripts/data/arm/* .
sed 's/^SPACING 1/SPACING 2/; s/^5$/40/' grid.vtk >later.vtk
sed 3d poses.txt >later.txt
sed 's/OFFSET.*/OFFSET 1 2 3/' limb.bvh >later.bvh
sed 's/xyz="0 /xyz="0.1 /' arm.urdf >later.urdf
sed 's/1\.0000/3.0000/' bracket.unv >later.unv
sed 3,30d joints.csv >slower.csv
printf '1\n\nC %s 0 0\n' 0 9 3 >thrice.xyz
printf '1 4 2 6\n1 2\n0 0 0 1 0 0\n0 1 0 1 1 1\n1 2 -3 3 2 -4\n' >bent.byu
cat >typed.dump <<END
ITEM: TIMESTEP
0
ITEM: NUMBER OF ATOMS
2
ITEM: BOX BOUNDS pp pp pp
0 8
0 8
0 8
ITEM: ATOMS id mol type x y z ix iy iz vx vy vz q
1 1 1 1 1 1 1 0 0 1 2 0 nan
2 1 2 7 2 1 0 0 0 0 1 3 1
END
