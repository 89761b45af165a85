package sandbox

import (
	"fmt"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// leastABI is the first version of Landlock that lets files move between
// folders, as builds need, and also controls truncation.
const leastABI = 3

func status() (enforced bool, detail string) {
	switch abi, err := ll.LandlockGetABIVersion(); {
	case err != nil:
		return false, fmt.Sprintf("this kernel offers no Landlock (%v)", err)
	case abi < leastABI:
		return false, fmt.Sprintf("this kernel has Landlock ABI %d, and fleet needs %d (Linux 6.2)", abi, leastABI)
	default:
		return true, fmt.Sprintf("Landlock ABI %d", abi)
	}
}
