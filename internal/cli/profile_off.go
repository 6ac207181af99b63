//go:build !profile

package cli

func startProfile() (stop func()) { return func() {} }
