package proto

// ByStrength lists a policy's values from the one that orders least to the one that orders most, without auto.
// The types are not exported, so this is how the optimizer gets at their values.

func (toggle) ByStrength() []toggle { return []toggle{toggleOff, toggleOn} }

func (sendFence) ByStrength() []sendFence {
	return []sendFence{fenceNone, fenceOneWave, fenceCheap, fenceAgent, fenceSystem}
}

func (fifoStoreKind) ByStrength() []fifoStoreKind {
	return []fifoStoreKind{storePlain, storeNT, storeSystem, storeReleasePair}
}

func (fifoLoadKind) ByStrength() []fifoLoadKind { return []fifoLoadKind{loadPlain, loadNT, loadSystem} }

func (userAccess) ByStrength() []userAccess {
	return []userAccess{userPlain, userNTLoad, userNT, userSystemLoad, userSystem}
}

func (netFlush) ByStrength() []netFlush {
	return []netFlush{netFlushNone, netFlushRead, netFlushWriteRead}
}

func (ginSync) ByStrength() []ginSync {
	return []ginSync{syncWeakSignal, syncStrongSignal, syncBarrier}
}

func (ginBarrierFence) ByStrength() []ginBarrierFence {
	return []ginBarrierFence{barrierFenceNone, barrierFenceGet, barrierFencePut, barrierFenceBoth}
}

func (ginSignalFence) ByStrength() []ginSignalFence {
	return []ginSignalFence{signalFenceNone, signalFenceAfter, signalFenceBefore}
}

func (ginFlush) ByStrength() []ginFlush {
	return []ginFlush{flushClearAll, flushClearFirst, flushOwnedBits, flushCounter}
}
