package install

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// disarm goes by Helm's own record, because that is what the uninstall runs, and by the spec, which may be about to arm it.
func (u *uninstaller) disarm(ctx context.Context) error {
	if u.Confirm != nil {
		return nil
	}
	path := u.Config.Install.DeleteHook
	for _, r := range u.resources {
		patched := false
		err := u.await(ctx, "the delete hook to be off; nothing was deleted", func() error {
			now, err := get[ownResource](ctx, u.Cluster, ownAPI(u.Config), r.Namespace, r.Name)
			if err != nil || now == nil {
				return err
			}
			latest, err := u.latestRevision(ctx, r.Namespace, r.Name)
			if err != nil {
				return err
			}
			wanted, _ := now.Spec.Get(path)
			switch armed := latest != nil && latest.hasDeleteHook(); {
			case !armed && wanted != true && (!patched || latest == nil || latest.deploys(now.Spec.Values) || now.failure() != nil):
				return nil
			case path == "":
				return hopeless{errors.New("the release has one, and the config has no install.deleteHook that turns it off")}
			case now.DeletionTimestamp != nil:
				return hopeless{fmt.Errorf("%s is being deleted already, with the hook armed", r.Name)}
			case wanted != false:
				u.say(fmt.Sprintf("Setting %s to false, so that the delete hook does not run", path))
				patched = true
				err = u.patch(ctx, ownAPI(u.Config), r.Namespace, r.Name, "", config.Values{}.With("spec."+path, false))
			}
			return errors.Join(errors.New("the operator has not applied "+path+": false"), now.failure(), u.operatorRolledOut(ctx, u.Config, u.Namespace), err)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
