// Package simulation holds a seeded test of the whole gate under faults, and no product code.
//
// Several operators, on several gates that share one folder, make random refunds
// and charges, retry them and misuse codes. Meanwhile replies are lost, late or
// garbled, processes crash, the disk fills, the keyring locks and the clock jumps.
// An oracle watches what reaches Tilopay and never consults the gate's own view.
//
//	go test ./internal/test/simulation                       # a few seeds
//	go test ./internal/test/simulation -v -seeds 1000        # a long run
//	go test ./internal/test/simulation -v -run Guards -guards  # each guard removed in turn
package simulation
