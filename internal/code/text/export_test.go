package text

var Mnemonic = mnemonic
