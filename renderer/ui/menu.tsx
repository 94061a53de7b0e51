import { DropdownMenu } from 'radix-ui';
import type { ReactNode } from 'react';

export interface MenuItem {
  readonly label: string;
  readonly onSelect: () => void;
  readonly danger?: boolean;
}

export function Menu({
  items,
  children,
}: {
  items: readonly (MenuItem | false | undefined)[];
  children: ReactNode;
}) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="max-w-96 min-w-40 rounded-lg border bg-background p-1 shadow-lg outline-none"
        >
          {items.map(
            (item) =>
              item && (
                <DropdownMenu.Item
                  key={item.label}
                  onSelect={item.onSelect}
                  className={`cursor-default truncate rounded-md px-2.5 py-1.5 outline-none data-highlighted:bg-muted ${item.danger ? 'text-bad' : ''}`}
                >
                  {item.label}
                </DropdownMenu.Item>
              ),
          )}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
